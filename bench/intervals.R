# Coverage of 90% prediction intervals on held-out diamonds: overall, and in
# each fifth of the predictions. Five random splits, with a fifth of the rows
# held out.
#
#   Rscript bench/intervals.R

source("bench/common.R")

diamonds <- ggplot2::diamonds

#' @param seed Whole number.
#' @param ... Passed to `cart_regressor()`.
coverage <- function(seed, ...) {
  set.seed(seed)
  held_out <- sample(nrow(diamonds), nrow(diamonds) / 5)
  fit <- cart_regressor(price ~ ., diamonds[-held_out, ], ...)
  test <- diamonds[held_out, ]
  band <- predict(fit, test, interval = "prediction", level = 0.9)
  covered <- band[, "lwr"] <= test$price & test$price <= band[, "upr"]
  fifth <- ceiling(5 * rank(band[, "fit"], ties.method = "first") / nrow(test))
  100 * c(Overall = mean(covered), tapply(covered, paste("Fifth", fifth), mean))
}

fits <- list(
  `prune = "1se"` = list(prune = "1se"),
  `prune = "min"` = list(prune = "min"),
  `shrink = "cv"` = list(shrink = "cv"),
  `linear, shrunk, "min"` = list(leaf = "linear", shrink = "cv", prune = "min")
)
ranges <- lapply(fits, function(arguments) {
  runs <- sapply(1:5, function(seed) do.call(coverage, c(seed, arguments)))
  apply(runs, 1, function(x) sprintf("%.1f to %.1f", min(x), max(x)))
})
show_table(data.frame(
  Fit = names(fits),
  do.call(rbind, ranges),
  check.names = FALSE
))
