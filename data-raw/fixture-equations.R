# Stores additive, guided and weighted fits of format 2, as RDS and JSON, with
# the results that every later version must give for them. It was run from the
# package's root with release 396a55b, and its files never change.

library(cartreg)
source("tests/testthat/helper-random.R")
source("tests/testthat/helper-stored.R")
stopifnot(cart_regressor(1, 1)$format == 2L)

set.seed(3)
kinds <- c("continuous", "continuous", column_kinds[-(1:3)])
labels <- c("size", "age", kinds[-(1:2)])
data <- setNames(random_predictors(kinds, 200, c(0, rep(0.1, 8))), labels)
fresh <- setNames(random_predictors(kinds, 25, 0.15, fresh = TRUE), labels)
data$y <- with(data, {
  steps <- 2 * factor %in% c("a", "c") + logical %in% TRUE + is.na(age)
  rnorm(200, sd = 0.3) + 3 * abs(size) + steps
})
data$y[3] <- NA
data$w <- c(0, runif(199, 0.5, 2))
data$fold <- rep_len(1:3, 200)

plain <- y ~ . - w - fold
additive <- function(...) list(plain, leaf = "additive", ...)
guided <- function(...) additive(search = "guided", ...)
calls <- list(
  additive = additive(max_depth = 2),
  additive_shrunk = additive(
    weights = "w",
    shrink = "cv",
    prune = "min",
    folds = "fold",
    max_depth = 2
  ),
  guided = guided(max_leaves = 4),
  guided_weighted = guided(
    weights = "w",
    prune = "min",
    folds = "fold",
    max_leaves = 4
  ),
  guided_linear = list(
    plain,
    leaf = "linear",
    search = "guided",
    max_depth = 2
  ),
  weights_column = list(y ~ . - fold, weights = quote(w), max_depth = 3)
)
fits <- lapply(calls, function(arguments) {
  do.call("cart_regressor", c(arguments, data = quote(data)))
})
fits$additive_edited <- set_split(fits$additive, data, 1, age)
fits$guided_refitted <- refit_tree(fits$guided, data)
fits$weighted_classes <- cart_classifier(
  I(y > 4) ~ . - fold,
  data,
  weights = w,
  max_depth = 3
)

folder <- "tests/testthat/fixtures/results-2-equations"
dir.create(folder)
for (name in names(fits)) {
  write_tree(fits[[name]], file.path(folder, paste0(name, ".json")))
}
results <- lapply(fits, stored_results, data, fresh)
saveRDS(
  list(data = data, fresh = fresh, fits = fits, results = results),
  file.path(folder, "fits.rds"),
  compress = "xz"
)
