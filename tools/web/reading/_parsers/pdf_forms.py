"""Reads what was filled in on a PDF's page, which is no part of its text layer."""

from collections.abc import Callable, Iterator
from ctypes import POINTER, cast, create_string_buffer
from typing import Any, NamedTuple

from pypdfium2 import PdfPage, PdfTextPage, raw

from .text import clean, one_line

_BOXES = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_WORDED = (raw.FPDF_FORMFIELD_TEXTFIELD, raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)


class _Field(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float
    name: str
    value: str
    is_box: bool


def filled_in(page: PdfPage, text: PdfTextPage) -> str:
    """Each filled row as it is printed, such as "Name: [Jane] Married? [x] Yes [ ] No"."""
    rows: list[list[_Field]] = []
    for field in sorted(_fields(page), key=lambda field: -field.top):
        if rows and rows[-1][0].bottom < (field.bottom + field.top) / 2:
            rows[-1].append(field)
        else:
            rows.append([field])
    filled = (sorted(row) for row in rows if any(field.value for field in row))
    return "\n".join(_row(row, text, page.get_bbox()[2]) for row in filled)


def _row(fields: list[_Field], text: PdfTextPage, edge: float) -> str:
    def printed(left: float, right: float, beside: _Field) -> str:
        margin = (beside.top - beside.bottom) / 4  # Or the lines above and below would show.
        words = text.get_text_bounded(left, beside.bottom + margin, right, beside.top - margin)
        return str(words).strip("_. \r\n") if left < right else ""

    starts = [0, *(field.right for field in fields)]
    labels = [printed(x, field.left, field) for x, field in zip(starts, fields, strict=False)]
    labels.append(printed(starts[-1], edge, fields[-1]))
    parts = []
    for field, before, after in zip(fields, labels, labels[1:], strict=False):
        is_labelled = before or (field.is_box and after)
        parts += [before if is_labelled else field.name, f"[{field.value or ' '}]"]
    return one_line(clean(" ".join([*parts, labels[-1]])))


def _fields(page: PdfPage) -> Iterator[_Field]:
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        try:
            if field := _field(annotation, page.formenv):
                yield field
        finally:
            raw.FPDFPage_CloseAnnot(annotation)


def _field(annotation: Any, form: Any) -> _Field | None:
    subtype, name, is_box = raw.FPDFAnnot_GetSubtype(annotation), "", False
    if subtype == raw.FPDF_ANNOT_FREETEXT:  # How a form without fields gets filled in.
        value = _string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents")
    elif subtype == raw.FPDF_ANNOT_WIDGET and form:
        kind = raw.FPDFAnnot_GetFormFieldType(form, annotation)
        if is_box := kind in _BOXES:
            value = "x" if raw.FPDFAnnot_IsChecked(form, annotation) else ""
        elif kind in _WORDED:
            value = _chosen(form, annotation)
        else:
            return None
        name = _name(form, annotation, kind) + ":"
    else:
        return None
    if raw.FPDFAnnot_GetFlags(annotation) & raw.FPDF_ANNOT_FLAG_HIDDEN:
        return None
    box = raw.FS_RECTF()
    raw.FPDFAnnot_GetRect(annotation, box)
    (left, right), (bottom, top) = sorted((box.left, box.right)), sorted((box.bottom, box.top))
    return _Field(left, bottom, right, top, name, value.strip(), is_box)


def _chosen(form: Any, annotation: Any) -> str:
    """A list's value may be only a code for the option that it shows."""
    options = [
        _string(raw.FPDFAnnot_GetOptionLabel, form, annotation, n)
        for n in range(raw.FPDFAnnot_GetOptionCount(form, annotation))
        if raw.FPDFAnnot_IsOptionSelected(form, annotation, n)
    ]
    return ", ".join(options) or _string(raw.FPDFAnnot_GetFormFieldValue, form, annotation)


def _name(form: Any, annotation: Any, kind: int) -> str:
    tooltip = _string(raw.FPDFAnnot_GetFormFieldAlternateName, form, annotation)
    name = tooltip or _string(raw.FPDFAnnot_GetFormFieldName, form, annotation)
    if kind == raw.FPDF_FORMFIELD_RADIOBUTTON:  # The buttons of a group share one name.
        name += " " + _string(raw.FPDFAnnot_GetFormFieldExportValue, form, annotation)
    return name.rstrip(": ")


def _string(getter: Callable[..., int], *arguments: Any) -> str:
    size = getter(*arguments, None, 0)
    buffer = create_string_buffer(size)
    getter(*arguments, cast(buffer, POINTER(raw.FPDF_WCHAR)), size)
    return buffer.raw.decode("utf-16-le", "ignore").rstrip("\0")
