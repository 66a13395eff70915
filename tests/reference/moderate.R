# Prints the limma figures in unit/test_stats.c. Run by hand: Rscript moderate.R (Debian: r-bioc-limma).
#
# limma's trend is a spline and profgate's a polynomial. They are the same fit where the sizes take only as many
# values as the polynomial has terms.
library(limma)

variances <- c(0.31, 0.05, 1.9, 0.22, 0.8, 4.1, 0.12, 1.3, 9.5, 0.9, 2.6, 31)
show <- function(title, variances, sizes) {
  fit <- squeezeVar(variances, df = 8, covariate = sizes)
  cat(title, "\n  prior df", sprintf("%.10g", fit$df.prior), "\n  moderated", sprintf("%.10g,", fit$var.post), "\n")
}
show("no trend", variances, NULL)
show("line", variances, rep(c(1, 4), each = 6))
show("parabola", variances, rep(c(1, 2, 4), each = 4))
show("all alike", c(1, 1.2, 2.1, 2.4, 4.2), c(1, 1.5, 2.5, 3, 4))
