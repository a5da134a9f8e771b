"""The codes of warnings, from the calls that raise them."""

import re

CALL = re.compile(r"(?:\bmk_warn(?:_in|_about)?\((?!mk_job)[^,]+,|\(mk_warning\){\.code =)\s*([^,]+),")


def codes_in_source(root):
    codes = set()
    for path in [*(root / "src").rglob("*.c*"), *(root / "cli").glob("*.c")]:
        for call in CALL.finditer(path.read_text()):
            code = re.fullmatch(r'"([a-z]+(?:-[a-z0-9]+)+)"', call[1])
            assert code, f"{path}: a warning's code must be a kebab-case literal: {call[0]}"
            codes.add(code[1])
    return codes
