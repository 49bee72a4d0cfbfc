"""Random names."""

import secrets
import string

_SIGNS = string.ascii_letters + string.digits


def new_id(length: int = 16) -> str:
    """Letters and digits only, so that it is safe in an address, a command line and a call id."""
    base = len(_SIGNS)
    number = secrets.randbelow(base**length)  # one draw, since each is a system call
    return "".join(_SIGNS[number // base**place % base] for place in range(length))
