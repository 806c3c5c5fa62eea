def contents(out):
    """All but the ledger."""
    files = (path for path in out.rglob("*") if path.is_file() and path.parent.name != ".boxwright")
    return {path.relative_to(out): path.read_bytes() for path in files}
