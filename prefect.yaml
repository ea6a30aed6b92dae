# `causeway up` registers these. Parameters are named as the flags are: sources, out, min_frequency and so on.
# There is no `pull` section on purpose: with one, a run works in a temporary folder and its output is deleted.
name: causeway

deployments:
  - name: build-civil
    description: Civil judgments to a dataset, a model and a case base. With no sources, the fictional sample.
    entrypoint: flows.build.build
    parameters: {case_type: civil, min_frequency: 10, multi_defendant: true}
    work_pool: &pool
      name: causeway
      job_variables: {working_dir: .}

  - name: build-criminal
    description: Criminal judgments to a dataset, a model and a case base. With no sources, the fictional sample.
    entrypoint: flows.build.build
    parameters: {case_type: criminal, min_frequency: 30, multi_defendant: false}
    work_pool: *pool

  - name: train
    description: Train a cause predictor on a dataset and evaluate it.
    entrypoint: flows.train.train
    work_pool: *pool

  - name: evaluate
    description: Score a model on a dataset's test split.
    entrypoint: flows.evaluate.evaluate
    work_pool: *pool

  - name: build-casebase
    description: Code and index judgments for precedent search. Needs sources and out.
    entrypoint: flows.casebase.casebase
    work_pool: *pool
