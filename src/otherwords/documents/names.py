"""Which file names stand for which formats, and which are refused."""

from pathlib import Path

from otherwords.errors import InputError
from otherwords.text_files import suffix_of

_FORMATS = {
    "markdown": ".md .markdown .mdown .qmd .rmd",
    "mdx": ".mdx",
    "text": ".txt .text",
    "email": ".eml",
    "html": ".html .htm .xhtml",
    "docx": ".docx",
    "srt": ".srt",
    "vtt": ".vtt",
    "po": ".po",
    "json": ".json .arb",
}
_REFUSED = {
    "reStructuredText": ".rst",
    "LaTeX": ".tex .bib .sty",
    "a PDF file": ".pdf",
    "in another markup language": ".adoc .org .xml .svg .xliff .xlf .ass .ssa .ipynb .pot",
    "in another office format": ".doc .odt .rtf .pages .ppt .pptx .odp .epub .msg .xls .ods",
    "a configuration file": ".yml .yaml .toml .ini .cfg .properties .strings",
    "source code": (
        ".py .js .mjs .ts .jsx .tsx .vue .java .kt .c .h .cc .cpp .hpp .cs .go .rs .rb .php .swift "
        ".sh .ps1 .sql .css .scss .r .lua .pl .scala"
    ),
}

FORMAT_NAMES = tuple(_FORMATS)


def format_of(path: Path) -> str | None:
    """Returns the format that a name tells, if any, and refuses other structured files."""
    suffix = suffix_of(path)
    for kind, suffixes in _REFUSED.items():
        if suffix in suffixes.split():
            raise InputError(
                f"{path.name} is {kind}, and rewriting could break it. Copy its prose into a text "
                f"file, or convert it to one of these formats: {', '.join(FORMAT_NAMES)}."
            )
    return next((name for name, suffixes in _FORMATS.items() if suffix in suffixes.split()), None)
