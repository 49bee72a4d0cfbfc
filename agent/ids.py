"""Random names."""

import secrets
import string


def new_id(length: int = 16) -> str:
    """Letters and digits only, so that it is safe in an address, a command line and a call id."""
    return "".join(secrets.choice(string.ascii_letters + string.digits) for _ in range(length))
