"""One file or folder per capability. Names that start with _ are not searched for tools."""
