"""Which of ast-grep's grammars reads a file, by its ending."""

GRAMMARS = {
    **dict.fromkeys((".ts", ".mts", ".cts"), "typescript"),
    **dict.fromkeys((".js", ".mjs", ".cjs", ".jsx", ".tsx"), "tsx"),
    **dict.fromkeys((".yaml", ".yml"), "yaml"),
    ".py": "python",
    ".css": "css",
    ".json": "json",
    ".html": "html",
}
COMPONENTS = (".vue", ".svelte", ".astro")
"""Files that hold their code in script blocks."""
