"""The gate that a dataset must pass to be published or trained on. It sees counts and flags, never text."""

from collections.abc import Sequence
from typing import Any

import great_expectations as gx
import pandas as pd
from great_expectations import expectations as expect
from great_expectations.data_context.types.base import DataContextConfig, InMemoryStoreBackendDefaults

from schemas.storage.manifests import Check

Columns = dict[str, list[Any]]


def _suites(valid_paths: Sequence[str], min_frequency: int) -> dict[str, dict[str, Any]]:
    """Rules by name, under the name of the frame that each is run on."""

    def zero(column: str) -> Any:
        return expect.ExpectColumnValuesToBeInSet(column=column, value_set=[0])

    return {
        "totals": {
            "schema": zero("files_off_schema"),
            "no empty fields": zero("incomplete"),
            "unique ids": zero("repeated_ids"),
            "read = kept + rejected": expect.ExpectColumnPairValuesToBeEqual(column_A="read", column_B="accounted"),
            "no group in two splits": zero("straddling_groups"),
            "no cause name in the text": zero("naming_a_cause"),
            "no identifier in the text": zero("holding_an_identifier"),
            "no full name in the text": zero("naming_a_person"),
        },
        "causes": {
            "some cases": expect.ExpectTableRowCountToBeBetween(min_value=1),
            "valid paths": expect.ExpectColumnValuesToBeInSet(column="path", value_set=list(valid_paths)),
            "cause ends its path": expect.ExpectColumnPairValuesToBeEqual(column_A="cause", column_B="leaf"),
            "minimum frequency": expect.ExpectColumnValuesToBeBetween(column="cases", min_value=min_frequency),
            "every cause in train": expect.ExpectColumnValuesToBeBetween(column="train", min_value=1),
        },
    }


def run_gate(
    frames: dict[str, Columns], valid_paths: Sequence[str], min_frequency: int, waived: Sequence[str] = ()
) -> list[Check]:
    config = DataContextConfig(
        store_backend_defaults=InMemoryStoreBackendDefaults(init_temp_docs_sites=False),
        analytics_enabled=False,
        progress_bars={"globally": False},  # type: ignore[arg-type]
    )
    source = gx.get_context(config, mode="ephemeral").data_sources.add_pandas("dataset")
    checks = []
    for name, rules in _suites(valid_paths, min_frequency).items():
        whole = source.add_dataframe_asset(name).add_batch_definition_whole_dataframe(name)
        batch = whole.get_batch({"dataframe": pd.DataFrame(frames[name])})
        for rule, expectation in rules.items():
            if rule not in waived:
                result = batch.validate(
                    expectation, result_format={"result_format": "BASIC", "partial_unexpected_count": 0}
                )
                checks.append(
                    Check(rule=rule, success=bool(result.success), unexpected=result.result.get("unexpected_count", 0))
                )
    return checks
