"""`hhscreen check`."""

from pathlib import Path

import typer

from hhscreen.commands.output import Format, FormatOption, note, show


def check(file: Path, form: FormatOption = Format.table) -> None:
    """Show what is understood of a file of measurements. Rejected rows go to stderr, with line and reason."""
    from hhscreen.measurements.lab import describe, read_file

    lab = read_file(file)
    accepted = lab.points.rename(columns={"label": "formula"})
    show(accepted[["formula", "temperature_K", "zT", "sample", "doi"]], form)
    for formula, status, _ in lab.status.itertuples(index=False):
        note(f"Not to be proposed again: {formula} ({status})")
    for row in lab.rejected.to_dict("records"):
        note(f"{'Error' if row['is_error'] else 'Rejected'}: {describe(row)}")
    note(f"{len(accepted)} measurement(s) accepted, {len(lab.rejected)} row(s) rejected.")
    if lab.rejected["is_error"].any() or not len(accepted) + len(lab.status):
        raise typer.Exit(1)
