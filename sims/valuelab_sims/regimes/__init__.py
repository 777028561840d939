"""Treatment regimes: backward induction, its bootstrap, and the value of a regime."""
