"""Which model the options ask for, and whether it can be trained. A flow asks this without loading torch."""

from models.baselines.statutes import cited_articles
from schemas.errors import UserError
from schemas.options import TrainOptions
from schemas.storage.dataset import Dataset


def model_name(options: TrainOptions) -> str:
    if options.model != "hlcp" and (options.preset or options.without):
        raise UserError(f"--preset and --without are for HLCP; leave them out with --model {options.model}.")
    if options.fact_only:
        return f"{options.model}-fact-only"
    return f"paper-without-{options.without}" if options.without else options.preset or options.model


def has_network(options: TrainOptions) -> bool:
    return options.model not in ("svm", "char-svm", "top-down-svm", "cssa")


def check_trainable(dataset: Dataset, options: TrainOptions) -> None:
    if options.model == "attribute" and dataset.manifest.settings.case_type != "criminal":
        raise UserError(f"The attribute model knows only charges, and {dataset.folder} is civil; choose another model.")
    if options.model == "hlcp" and options.fact_only:
        raise UserError("--fact-only is for the baselines; HLCP reads the fact alone with --preset paper.")
    if options.model == "fact-law":
        cited_articles(dataset, options.statutes)
    elif options.statutes:
        raise UserError(f"--statutes is for --model fact-law; leave it out with --model {options.model}.")
