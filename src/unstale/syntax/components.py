"""The script blocks of Vue, Svelte and Astro files, with all else blanked so that places stay true."""

import re

_OPENING = re.compile(
    r"""(?<![^\r\n])[\ufeff \t]*<script\b(?:"[^"]{0,500}"|'[^']{0,500}'|[^<>"']){0,500}>|<!--"""
)
_FRONTMATTER = re.compile(r"\ufeff?\s*---[ \t]*\r?\n(.*?)^---", re.DOTALL | re.MULTILINE)
_FOREIGN = re.compile(
    r"""\blang=["']?(?![jt]sx?\b|typescript)\w|\btype=["']?(?!module|text/(?:java|type)s)\w"""
)


def script_source(suffix: str, source: str) -> tuple[str, str]:
    """The code, and its grammar. Astro's `<script>` blocks do not share the frontmatter's scope."""
    spans, grammar, position = [], "typescript", 0
    if suffix == ".astro":
        spans = [found.span(1)] if (found := _FRONTMATTER.match(source)) else []
    while suffix != ".astro" and (opening := _OPENING.search(source, position)):
        position = source.find("-->" if opening[0] == "<!--" else "</script", opening.end())
        if position < 0:
            break
        if opening[0] != "<!--" and not _FOREIGN.search(opening[0]):
            spans.append((opening.end(), position))
            grammar = "tsx" if re.search(r"""lang=["']?[jt]sx""", opening[0]) else grammar
    pieces, position = [], 0
    for start, end in spans:
        pieces += [re.sub(r"[^\r\n]", " ", source[position:start]), source[start:end]]
        position = end
    return "".join(pieces), grammar
