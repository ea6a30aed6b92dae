"""The form of a deployment in Prefect's UI."""

from pathlib import Path

import pytest
import yaml

from flows.runtime.form import chosen_in, form_of, in_parameters
from schemas.options import BuildOptions, EvaluateOptions, TrainOptions

DEPLOYMENTS = yaml.safe_load((Path(__file__).parents[1] / "prefect.yaml").read_text(encoding="utf-8"))["deployments"]
CARRIED = {deployment["name"]: deployment.get("parameters", {}) for deployment in DEPLOYMENTS}


def submitted(shape, deployment, **changes):
    """The UI sends each field that shows a value."""
    fields = form_of(shape, ())["properties"]
    shown = {name: field["default"] for name, field in fields.items() if "default" in field}
    return shape.given(**chosen_in(shown | CARRIED[deployment] | changes, shape))


@pytest.mark.parametrize("case_type", ["civil", "criminal"])
def test_an_untouched_form_shows_and_gives_the_commands_defaults(case_type):
    usual = BuildOptions.given(case_type=case_type).model_dump()
    assert submitted(BuildOptions, f"build-{case_type}").model_dump() == usual
    assert CARRIED[f"build-{case_type}"].items() <= usual.items()


@pytest.mark.parametrize("deployment", ["build-civil", "build-criminal"])
@pytest.mark.parametrize("switch", [True, False])
def test_a_switch_means_what_it_shows(deployment, switch):
    assert submitted(BuildOptions, deployment, multi_defendant=switch).multi_defendant is switch


def test_a_recipe_or_a_settings_file_wins_over_untouched_fields_alone(tmp_path):
    assert submitted(BuildOptions, "build-criminal", recipe="fsc").min_frequency == 10
    (tmp_path / "mine.toml").write_text("min_frequency = 50\nseed = 3")
    options = submitted(BuildOptions, "build-civil", settings=str(tmp_path / "mine.toml"), seed=7, out="")
    assert (options.min_frequency, options.seed, options.out) == (50, 7, None)


def test_predictions_need_no_model_and_a_tilde_is_the_home_folder():
    assert submitted(EvaluateOptions, "evaluate", predictions="mine.csv", dataset="theirs").dataset == "theirs"
    assert Path(submitted(EvaluateOptions, "evaluate", model="~/x").model) == Path.home() / "x"
    assert Path(submitted(TrainOptions, "train", dataset="~/x").dataset) == Path.home() / "x"


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("lower --min-frequency or add sources.", "lower `min_frequency` or add sources."),
        ("choose another --out.", "choose another `out`."),
        ("widen --from, or drop --split date", "widen `from_date`, or drop `split` date"),
        ("; run `causeway build criminal`.", "; use the deployment build-criminal."),
        ("/data/a--b and /data/my --old/model exist", "/data/a--b and /data/my --old/model exist"),
    ],
)
def test_flags_become_parameters(sentence, expected):
    assert in_parameters(sentence) == expected
