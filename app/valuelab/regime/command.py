"""`valuelab regime FILE --spec SPEC.json`."""

from __future__ import annotations

import argparse
import json
import sys
from pathlib import Path

from valuelab.regime.errors import DataError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="the table: CSV, TSV or xlsx")
    parser.add_argument("--spec", type=Path, required=True, metavar="SPEC.json", help="the specification")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    parser.add_argument(
        "--sheet", metavar="NAME", help="the workbook's sheet, in place of the specification's"
    )
    parser.add_argument("--report", type=Path, metavar="OUT.html", help="also write a self-contained report")
    parser.add_argument(
        "--recommendations", type=Path, metavar="OUT.csv", help="also write each patient's recommendations"
    )


def run(args: argparse.Namespace) -> None:
    from valuelab.regime import analyse
    from valuelab.regime.read import table
    from valuelab.regime.report import downloads, render
    from valuelab.regime.spec.schema import read_spec

    outputs = [path for path in (args.report, args.recommendations) if path]
    for path in outputs:
        if path.exists() and (path.samefile(args.file) or path.samefile(args.spec)):
            raise DataError(f"{path} is an input, and would be overwritten. Choose another name.")
        if not path.parent.is_dir():
            raise DataError(f"There is no folder {path.parent} to write {path.name} in.")
    if len({path.resolve() for path in outputs}) < len(outputs):
        raise DataError("The report and the recommendations need different names.")
    spec = read_spec(args.spec.read_bytes(), args.spec.name) | ({"sheet": args.sheet} if args.sheet else {})
    table.check_size(args.file.stat().st_size, args.file.name)
    result = analyse(table.read_table(args.file.read_bytes(), args.file.name, spec.get("sheet")), spec)
    if args.report:
        args.report.write_text(render.report_html(result), encoding="utf-8")
    if args.recommendations:
        args.recommendations.write_bytes(downloads.recommendations_csv(result))
    text = json.dumps(result.json(), indent=2, allow_nan=False) if args.json else render.results_text(result)
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding))
