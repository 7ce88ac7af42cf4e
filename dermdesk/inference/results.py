"""A manifest's measured results as tables of text, for the model card and the training report."""

from dataclasses import dataclass
from typing import Any

from dermdesk.checklist.criteria import label_name

_OVERALL = {
    "mean_auc": "Mean AUC of melanoma and the seven criteria",
    "macro_auc": "Macro AUC over the set's diagnoses",
    "balanced_accuracy": "Balanced accuracy over the set's diagnoses",
    "malignant_balanced_accuracy": "Balanced accuracy, benign against malignant",
    "melanomas_flagged": "Headline: melanomas flagged",
    "carcinomas_flagged": "Headline: carcinomas flagged",
    "nevi_unflagged": "Headline: nevi below the threshold",
    "benign_unflagged": "Headline: all benign lesions below the threshold",
    "refused": "Photos refused",
    "melanomas_refused": "Melanomas refused",
    "dice": "Outline (Dice)",
}
_ESTIMATES = {"checklist": "melanoma, from the weighted checklist", "diagnosis": "diagnosis"}


@dataclass(frozen=True)
class ResultTable:
    title: str
    method: str
    header: list[str]
    rows: list[list[str]]


def output_name(key: str) -> str:
    return _ESTIMATES.get(key, label_name(key)).capitalize()


def points(figure: list[float | None] | None, sign: str = "") -> str:
    """A figure and its 95% interval, in percentage points."""
    if not figure:
        return "–"
    value, low, high = (None if part is None else f"{100 * part:{sign}.1f}" for part in figure)
    return f"{value} ({low} to {high})" if low and high else str(value)


def result_tables(results: dict[str, Any]) -> list[ResultTable]:
    sets = {own["title"]: own for own in results["sets"].values()}
    tables = [_overall(sets), *(_labels(title, own) for title, own in sets.items())]
    tables += [_subgroups(title, own) for title, own in sets.items()]
    tables += _stress(results.get("stress", {}), results["sets"])
    return [table for table in tables if table.rows]


def _overall(sets: dict[str, Any]) -> ResultTable:
    rows = [["Cases", *(f"{own['cases']:,}" for own in sets.values())]]
    rows += [
        [name, *(points(own["overall"].get(key)) for own in sets.values())]
        for key, name in _OVERALL.items()
        if any(key in own["overall"] for own in sets.values())
    ]
    method = (
        "Percentages with 95% intervals. Balanced accuracy divides out the assumed case mix. A "
        "refused photo has no score, so it is in no AUC, and counts against both headline figures."
    )
    return ResultTable("Each set", method, ["", *sets], rows)


def _labels(title: str, results: dict[str, Any]) -> ResultTable:
    rows = [
        [
            output_name(key),
            str(own["positives"]),
            *(points(own[name]) for name in ("auc", "sensitivity", "specificity")),
            f"{own['calibration_error']:.3f}",
        ]
        for key, own in results["labels"].items()
    ]
    header = ["Output", "With it", "AUC", "Sensitivity", "Specificity", "Calibration error"]
    method = (
        "At the model's threshold or, where it has none, at the assumed prevalence. Calibration "
        "error is the mean gap over ten bins, after scaling the odds to this set's prevalence."
    )
    return ResultTable(f"{title}: each output", method, header, rows)


def _subgroups(title: str, results: dict[str, Any]) -> ResultTable:
    figures = ("auc", "melanomas_flagged", "benign_unflagged")
    rows = [
        [name.capitalize(), str(own["cases"]), *(points(own[key]) for key in figures)]
        for name, own in results["subgroups"].items()
    ]
    header = ["Group", "Cases", "Malignant AUC", "Melanomas flagged", "Benign below the threshold"]
    method = "Groups of at least 20 cases."
    if any(name.startswith("skin tone") for name in results["subgroups"]):
        method += " Skin tone runs from 0, very dark, to 5, very light."
    return ResultTable(f"{title}: subgroups", method, header, rows)


def _stress(stress: dict[str, Any], sets: dict[str, Any]) -> list[ResultTable]:
    wrong_slot = {"close_ups_refused": "Close-up refused", "swaps_noticed": "Swap offered"}
    return [
        ResultTable(
            "Changed photos",
            f"The same {stress.get('changed_cases')} dermoscopic photos, drawn evenly from the "
            f"sets, with a melanoma AUC of {points(stress.get('unchanged_auc'))} unchanged. The "
            "marks are drawn ones, of the kind also used in training.",
            ["Change", "Change in melanoma AUC", "Refused"],
            [
                [name, points(own["auc_change"], "+"), str(own["refused"])]
                for name, own in stress.get("changes", {}).items()
            ],
        ),
        ResultTable(
            "File forms",
            "How far the most affected probability moves, against the same photo as BMP. The "
            "photos are drawn evenly from those of at least 400 pixels each way.",
            ["Form", "Photos", "Mean", "Worst", "Over 0.05"],
            [
                [
                    name,
                    str(own["cases"]),
                    f"{own['mean']:.3f}",
                    f"{own['worst']:.3f}",
                    str(own["over"]),
                ]
                for name, own in stress.get("forms", {}).items()
            ],
        ),
        ResultTable(
            "Swapped pairs",
            "Pairs from the sets, with the clinical photo in the dermoscopic slot.",
            ["Response", "Share"],
            [[name, points(stress[key])] for key, name in wrong_slot.items() if stress.get(key)],
        ),
        ResultTable(
            "Heat maps",
            "The mean fall in log-odds when the hottest 12% of a map is painted in skin colour, "
            "and when the same shape, turned half round, is. For the cases that scored highest.",
            ["Map", "Cases", "Hottest area", "Same shape elsewhere"],
            [
                [
                    output_name(key),
                    str(own["cases"]),
                    f"{own['hottest']:.2f}",
                    f"{own['elsewhere']:.2f}",
                ]
                for key, own in stress.get("occlusion", {}).items()
            ],
        ),
        ResultTable(
            "Similar lesions",
            "How often the five nearest training lesions share a lesion's diagnosis.",
            ["Set", "Training lesions", "Share it", "By chance"],
            [
                [
                    sets[key]["title"],
                    f"{own['library']:,}",
                    points(own["shared"]),
                    points(own["chance"]),
                ]
                for key, own in stress.get("neighbours", {}).items()
            ],
        ),
    ]
