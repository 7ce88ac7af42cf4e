"""The model card, as Markdown, from a manifest alone."""

import re
from collections.abc import Sequence

from dermdesk.checklist.criteria import CRITERIA
from dermdesk.inference.assessment import TRIAL_NOTICE, percent
from dermdesk.inference.diagnoses import DIAGNOSES
from dermdesk.inference.manifest import Manifest
from dermdesk.inference.results import output_name, result_tables

_USE = (
    "For research on dermoscopic photos of single skin lesions, read by a clinician. It does not "
    "replace an examination or a biopsy. A result below the threshold does not exclude melanoma."
)
_LIMITS = (
    "The public sets hold lesions that specialists chose to photograph, nearly all on light skin. "
    "Results in screening, in children and on dark skin are not known.",
    "The checklist was not made for the face, palms, soles, nails or mucosa, and amelanotic and "
    "nodular melanomas can show none of its criteria.",
    "It knows only its listed diagnoses. A rare tumour is scored as whichever it most resembles.",
    "Another camera or case mix can shift its probabilities. Check them against pathology.",
)


def model_card(manifest: Manifest) -> str:
    parts = [f"# Model card: {_plain(manifest.name)} {_plain(manifest.version)}"]
    parts += [f"**{TRIAL_NOTICE}**"] * manifest.trial
    parts += [_USE, _plain(manifest.terms), f"Checksum: `{manifest.sha256}`"]
    parts += ["## What it gives", *_outputs(manifest), "## Data", _data(manifest)]
    parts += ["## Known failures", "\n".join(f"- {line}" for line in _failures(manifest))]
    parts.append("## Results")
    if results := manifest.results:
        parts.append(
            f"Measured on the {_plain(results['split'])} splits through the app's own analysis, "
            f"from photos alone, with the {_plain(results['graph'])} graph."
        )
        for table in result_tables(results):
            parts += [f"### {_plain(table.title)}", table.method, _table(table.header, table.rows)]
    else:
        parts.append("None are recorded. `dermdesk-train evaluate --record` measures them.")
    return "\n\n".join(part for part in parts if part) + "\n"


def _outputs(manifest: Manifest) -> list[str]:
    width, height = manifest.size
    encoders = dict.fromkeys(stage["encoder"] for stage in manifest.recipes if stage["heads"])
    heads = dict.fromkeys(head for stage in manifest.recipes for head in stage["heads"])
    flags = [
        f"{key} {percent(threshold)}"
        for key, threshold in manifest.thresholds.items()
        if key not in manifest.labels
    ]
    rows = [
        ["Encoder", ", ".join(encoders)],
        ["Taught by", ", ".join(dict.fromkeys(stage["encoder"] for stage in manifest.teachers))],
        ["Heads", ", ".join(heads)],
        [
            "Input",
            f"{width} × {height} pixels after trimming black borders; views: {manifest.views}",
        ],
        ["Labels", ", ".join(output_name(key).lower() for key in manifest.labels)],
        ["Diagnoses", "; ".join(DIAGNOSES.get(key, key) for key in manifest.classes)],
        ["Suspicious from", ", ".join(flags)],
    ]
    parts = [_table(["Part", "Value"], [row for row in rows if row[1]]), manifest.identity.case_mix]
    if (checklist := manifest.checklist) and (nevi := manifest.nevi_weights):
        weights = [
            [c.name, str(c.points), f"{checklist.weights[c.key]:.2f}", f"{nevi[c.key]:.2f}"]
            for c in CRITERIA
        ]
        parts.append(
            _table(["Criterion", "Classic points", "Learned", "Against nevi only"], weights)
        )
    return parts


def _data(manifest: Manifest) -> str:
    rows = [
        [own["title"], f"{own['train']:,}", f"{own['validation']:,}", own["credit"], own["terms"]]
        for own in manifest.data.values()
    ]
    return _table(["Set", "Training", "Validation", "Credit", "Terms"], rows)


def _failures(manifest: Manifest) -> list[str]:
    lines = []
    for own in manifest.results.get("sets", {}).values():
        title, labels = _plain(own["title"]), own["labels"]
        if flagged := own["overall"].get("melanomas_flagged"):
            lines.append(f"{title}: the headline did not flag {1 - flagged[0]:.1%} of melanomas.")
        if criteria := [key for key in manifest.labels if key in labels]:
            weakest = min(criteria, key=lambda key: labels[key]["sensitivity"][0])
            lines.append(
                f"{title}: the line most often missed is “{_plain(output_name(weakest))}”, called "
                f"present in {labels[weakest]['sensitivity'][0]:.0%} of the lesions that have it."
            )
    trained = [stage for stage in manifest.recipes if stage["heads"]]
    if trained and trained[-1].get("round_field"):
        lines.append("It reads the oval inside the photo's edges, and nothing in the corners.")
    else:
        lines.append("Black corners around a round field can move its probabilities.")
    return [*lines, *_LIMITS]


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(_plain, cells))} |" for cells in lines)


def _plain(text: str) -> str:
    """A retrained bundle's names are its maker's text, and must stay text."""
    return re.sub(r"([\\`*_<>\[\]|&])", r"\\\1", " ".join(text.split()))
