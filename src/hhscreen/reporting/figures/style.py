"""One look for every figure, and one colour for each technique."""

from collections import defaultdict
from collections.abc import Sequence

import plotly.graph_objects as go
from plotly.subplots import make_subplots

# Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = defaultdict(
    lambda: "#777777",
    random_forest="#009E73",
    xgboost="#E69F00",
    neural_network="#0072B2",
    gprnn="#CC79A7",
    sisso="#D55E00",
    ensemble="#222222",
)
FOLD_COLOURS = ["#332288", "#88CCEE", "#117733", "#DDCC77", "#AA4499", "#999933", "#882255", "#44AA99"]
NEUTRAL = "#56789A"
_NAMES = {"xgboost": "XGBoost", "gprnn": "GPR-NN", "sisso": "SISSO", "svr": "SVR"}


def name_of(key: str) -> str:
    return _NAMES.get(key, key.replace("_", " ").capitalize())


def fold_style(fold: int) -> dict:
    return {"name": f"Fold {fold}", "legendgroup": str(fold), "marker_color": FOLD_COLOURS[fold % len(FOLD_COLOURS)]}


class Panels:
    """A titled grid of panels that share their axis labels."""

    def __init__(
        self, title: str, x: str, y: str, names: Sequence[str] = ("",), columns: int = 3, height: int = 340
    ) -> None:
        names = list(names) or ["no enabled technique gives this"]
        self.columns = min(columns, len(names))
        rows = -(-len(names) // self.columns)
        self.figure = make_subplots(
            rows,
            self.columns,
            subplot_titles=names,
            vertical_spacing=105 / (rows * height),
            horizontal_spacing=0.3 / self.columns,
        )
        self.figure.update_layout(title=title, template="simple_white", height=140 + rows * height, font_size=13)
        self.figure.update_annotations(font_size=14).update_xaxes(title=x).update_yaxes(title=y, col=1)
        self._in_legend: set[str] = set()

    def add(self, trace: go.Scatter, panel: int = 0) -> None:
        """A name enters the legend once; a trace without one stays out."""
        trace.showlegend = bool(trace.name) and trace.name not in self._in_legend
        self._in_legend.add(trace.name)
        self.figure.add_trace(trace, panel // self.columns + 1, panel % self.columns + 1)

    def add_diagonal(self, top: float, panel: int = 0) -> None:
        self.add(go.Scatter(x=[0, top], y=[0, top], mode="lines", line={"color": "#999999", "dash": "dash"}), panel)


def labelled(figure: go.Figure, synthetic: bool) -> go.Figure:
    return figure.update_layout(title=f"{figure.layout.title.text} (synthetic data)") if synthetic else figure
