# Stores a fit of each criterion, leaf kind and search, as RDS and as JSON, with
# the results that every later version must give for it. Run it from the
# package's root with the release that made the format; its files never change.

library(cartreg)
source("tests/testthat/helper-random.R")
source("tests/testthat/helper-stored.R")

set.seed(2)
kinds <- c("continuous", "continuous", column_kinds[-(1:3)])
labels <- c("size", "age", kinds[-(1:2)])
data <- setNames(random_predictors(kinds, 150, c(0, rep(0.1, 8))), labels)
fresh <- setNames(random_predictors(kinds, 25, 0.15, fresh = TRUE), labels)
data$y <- with(data, {
  rexp(150) + 3 * abs(size) + 2 * factor %in% c("a", "c") + is.na(age)
})
data$y[3] <- NA
data$w <- c(0, runif(149, 0.5, 2))
data$fold <- rep_len(1:3, 150)

plain <- y ~ . - w - fold
computed <- log(y) ~ poly(size, 2) + I(age * 2) + factor(logical) + factor
validated <- function(...) list(..., prune = "min", folds = "fold")
calls <- list(
  squared = list(plain, max_depth = 4),
  weighted = validated(plain, weights = "w", max_leaves = 8),
  shrunk = validated(plain, shrink = "cv", max_depth = 4),
  monotone = list(plain, monotone = c(size = 1), max_depth = 3),
  absolute = validated(plain, criterion = "absolute_error", max_depth = 3),
  poisson = validated(plain, criterion = "poisson", weights = "w", cp = 0.02),
  linear = list(plain, leaf = "linear", max_depth = 2),
  linear_shrunk = validated(plain, leaf = "linear", shrink = 5, max_depth = 2),
  optimal = validated(plain, search = "optimal", max_depth = 2),
  terms = validated(computed, max_depth = 3),
  linear_terms = list(computed, leaf = "linear", max_leaves = 3)
)
if (cart_regressor(1, 1)$format >= 2) {
  data$w[1] <- 1
  fresh$w <- runif(25, 0.5, 2)
  added <- list(
    gamma = validated(plain, criterion = "gamma", max_depth = 3),
    tweedie = validated(plain, criterion = "tweedie", power = 1.2, cp = 0.02),
    quantile = validated(
      plain,
      criterion = "quantile",
      quantile = 0.8,
      cp = 0.02
    ),
    exposure = validated(
      plain,
      criterion = "poisson",
      exposure = "w",
      min_weight_leaf = 20
    )
  )
  calls <- c(calls[c("weighted", "monotone", "linear_shrunk", "terms")], added)
}
fits <- lapply(calls, function(arguments) {
  do.call("cart_regressor", c(arguments, data = quote(data)))
})
if (fits[[1]]$format >= 2) {
  calls <- list(
    gini = validated(
      cut(y, c(0, 2, 4, 50, 99)) ~ . - w - fold,
      weights = "w",
      class_weights = "balanced",
      shrink = "cv",
      max_depth = 4
    ),
    entropy = list(
      I(y > 4) ~ . - w - fold,
      criterion = "entropy",
      class_weights = c(`TRUE` = 2),
      monotone = c(size = 1),
      max_depth = 3
    )
  )
  fits[names(calls)] <- lapply(calls, function(arguments) {
    do.call("cart_classifier", c(arguments, data = quote(data)))
  })

  edited <- set_split(fits$tweedie, data, 1, age <= 0 | is.na(age))
  edited <- set_split(edited, data, 2, factor %in% c("a", "c"))
  fits$edited <- prune_tree(
    edited,
    nodes = max(which(!tree_nodes(edited)$is_leaf))
  )
  # These rows leave some leaves empty, and others out of order.
  against <- transform(data[1:30, ], y = 9 - 5 * size + y)
  fits$refitted <- refit_tree(fits$monotone, against)
  fits$edited_classes <- set_split(fits$gini, data, 1, age)
}

if (fits[[1]]$format >= 3) {
  data$count <- rep_len(c(1, 3, 0, 2), 150)
  data$id <- sprintf("case %d", 1:150)
  few <- y ~ size + age + factor + logical
  fits$auto <- cart_regressor(y ~ . - w - fold - count, data)
  fits$counted <- cart_regressor(few, data, weights = w, counts = count)
  fits$counted_classes <- cart_classifier(
    I(y > median(y, na.rm = TRUE)) ~ I(size - mean(size)) + factor,
    data,
    counts = count
  )
  fits$costed <- cart_classifier(
    cut(y, c(0, 2, 4, 99), c("low", "mid", "high")) ~ size + age + factor,
    data,
    costs = c(low = 4, high = 0.5),
    priors = c(low = 0.2, mid = 0.5, high = 0.3)
  )
  fits$threshold <- set_decision(
    fits$entropy,
    event = FALSE,
    costs = matrix(c(0, 3, 1, 0.5), 2, dimnames = rep(list(c(FALSE, TRUE)), 2)),
    threshold = 0.3
  )
  fits$vectors <- cart_regressor(data[c("size", "factor")], data$y)
  fits$additive <- cart_regressor(few, data, leaf = "additive", max_depth = 2)
  fits$guided <- update(fits$additive, search = "guided")
  guided <- function(fit) update(fit, search = "guided", prune = "none")
  fits$guided_gamma <- update(fits$guided, criterion = "gamma")
  fits$guided_logit <- guided(fits$counted_classes)
  fits$guided_softmax <- guided(fits$costed)
}

folder <- sprintf("tests/testthat/fixtures/results-%d", fits[[1]]$format)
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
