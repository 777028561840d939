"""Files that the lab can't read, refused by name and with the way to save them as CSV."""

from __future__ import annotations

import re
from pathlib import PurePath

from valuelab.regime.errors import DataError

_SAVE = "Save the table as CSV or as plain xlsx"
_SAS = "In SAS, write it as CSV with PROC EXPORT and DBMS=CSV"
_R = "In R, load it and write the table as CSV with write.csv"
_COMPRESSED = rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ"
# How a file starts, the extensions that it must have if its start isn't enough, what it is, and the cure.
_FORMATS = (
    (rb"\$FL[23]", "", "an SPSS file (.sav)", "In SPSS, choose File, Save As and CSV"),
    (
        rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01\x00",
        "",
        "a Stata file (.dta)",
        "In Stata, write it as CSV with export delimited",
    ),
    (rb"HEADER RECORD\*{7}LIB", "", "a SAS transport file (.xpt)", _SAS),
    (rb"\x00{12}\xc2\xea\x81\x60", "", "a SAS data set (.sas7bdat)", _SAS),
    (rb"X\n\x00\x00\x00[\x02\x03]", "", "an R data file (.rds)", _R),
    (_COMPRESSED + rb"|A\n[23]\n", ".rds", "an R data file (.rds)", _R),
    (_COMPRESSED + rb"|RD[AX][23]\n", ".rda .rdata", "an R workspace (.RData)", _R),
    (_COMPRESSED, "", "compressed", _SAVE),
    (rb"\xd0\xcf\x11\xe0", "", "an old Excel workbook (xls), or one with a password", _SAVE),
    (rb"%PDF", "", "a PDF", _SAVE),
    (rb"\x89PNG|\xff\xd8\xff", "", "a picture", _SAVE),
    (rb"PAR1", "", "a Parquet file", _SAVE),
)


def refuse_other_formats(contents: bytes, name: str) -> None:
    extension = PurePath(name).suffix.lower()
    for start, extensions, kind, cure in _FORMATS:
        if re.match(start, contents) and (not extensions or extension in extensions.split()):
            raise DataError(f"{name} is {kind}, which can't be read here. {cure}.")
