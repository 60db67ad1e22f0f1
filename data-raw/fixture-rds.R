# Writes the fits that every later version must open. Run it from the package's
# root, once for each new format: the files of earlier formats never change.

library(cartreg)
source("tests/testthat/helper-random.R")

set.seed(1)
x <- random_predictors(column_kinds, 40, gaps = c(0, rep(0.1, 9)))
fresh <- random_predictors(column_kinds, 60, gaps = 0.1, fresh = TRUE)
names(x) <- names(fresh) <- c("size", column_kinds[-1])
y <- replace(rexp(40) + (x$size > 0), 3, NA)
weights <- c(0, runif(39))
points <- data.frame(x = c(1, 2, 2, 3), y = c(1, 2, 3, 6))
power <- 2
raise <- function(x) x^power

fits <- list(
  full = cart_regressor(x, y),
  median = cart_regressor(
    x,
    y,
    weights = weights,
    criterion = "absolute_error",
    max_depth = 3
  ),
  counts = cart_regressor(
    x,
    y,
    criterion = "poisson",
    monotone = c(size = 1),
    max_depth = 2
  ),
  terms = cart_regressor(log(y) ~ raise(x) + poly(x, 2), points),
  shrunk = cart_regressor(y ~ x, points, shrink = 4),
  linear = cart_regressor(y ~ x, points, leaf = "linear", max_depth = 0),
  validated = cart_regressor(rep(0, 6), rep(c(10, 12), 3), prune = "1se")
)

saveRDS(
  list(
    fits = fits,
    line = fit_line(points$x, points$y),
    x = x,
    y = y,
    weights = weights,
    fresh = fresh
  ),
  sprintf("tests/testthat/fixtures/format-%d.rds", fits$full$format)
)
