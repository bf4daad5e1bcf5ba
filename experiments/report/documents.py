"""Every file of a study's results, from its rows."""

from base64 import b64encode
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from jinja2 import Template

from experiments.report import figures
from experiments.report.parts import Section, Table
from experiments.report.results import Row, select, to_csv
from experiments.report.sections import coherence, link, parsing
from experiments.report.tables import markdown_text, to_latex, to_markdown
from experiments.running.cache import Cache
from experiments.spec.loading import Spec

# Each takes an experiment's finished rows, of which there is at least one, and the cache.
SECTIONS: dict[str, Callable[[list[Row], Cache], Section]] = {
    "window": coherence.report_window,
    "models": coherence.report_models,
    "frequency": coherence.report_frequency,
    "categories": coherence.report_categories,
    "picture": coherence.report_picture,
    "parsing": parsing.report_parsing,
    "link": link.report_link,
}


def build_documents(
    spec: Spec, rows: list[Row], failures: list[str], cache: Cache
) -> tuple[list[str], dict[str, bytes]]:
    """The findings, and each file by its path in the study's folder."""
    sections = list(_sections(spec, rows, cache))
    findings = [section.finding for section in sections if section.finding]
    findings = findings or ["The runs that finished give no finding."]
    texts, images = {"results.csv": to_csv(rows), "spec.toml": spec.text}, {}
    drawn: dict[str, bytes] = {}
    markdown = [f"# {markdown_text(spec.title)}\n", *(f"{markdown_text(f)}\n" for f in findings)]
    markdown += [f"Failed: {markdown_text(failure)}\n" for failure in failures]
    for section in sections:
        markdown.append(f"## {markdown_text(section.title)}\n")
        for part in section.parts:
            if isinstance(part, Table):
                markdown.append(to_markdown(part))
                texts[f"tables/{part.name}.md"] = markdown[-1]
                texts[f"tables/{part.name}.tex"] = to_latex(part)
            else:
                files = figures.render(part)
                drawn |= {f"figures/{part.name}.{kind}": data for kind, data in files.items()}
                images[part.name] = b64encode(files["svg"]).decode()
                markdown.append(f"{markdown_text(part.caption)}\n\n![](figures/{part.name}.svg)\n")
    texts["report.md"] = "\n".join(markdown)
    page = Path(__file__).with_name("page.html").read_text("utf-8")
    texts["report.html"] = Template(page, autoescape=True, trim_blocks=True).render(
        title=spec.title,
        findings=findings,
        sections=sections,
        images=images,
        failures=failures,
        runs=len(rows),
        software=sorted({row["software"] for row in rows if row["software"]}),
        spec=spec.text,
    )
    return findings, drawn | {name: text.encode(errors="replace") for name, text in texts.items()}


def _sections(spec: Spec, rows: list[Row], cache: Cache) -> Iterator[Section]:
    for name, table in spec.experiments.items():
        done = select(rows, experiment=name, status="done")
        section = SECTIONS[table.kind](done, cache) if done else Section(name)
        parts = [replace(part, name=f"{name}_{part.name}") for part in section.parts]
        title, finding = table.title or section.title, section.finding
        if finding and sum(other.kind == table.kind for other in spec.experiments.values()) > 1:
            finding = f"{title}. {finding}"
        yield Section(title, finding, parts)
