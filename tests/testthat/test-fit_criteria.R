# The family of glm() for a variance of the mean to some power.
tweedie_family <- function(power) {
  a <- 1 - power
  b <- 2 - power
  variance <- list(
    name = "tweedie",
    varfun = function(mu) mu^power,
    validmu = function(mu) all(mu > 0),
    dev.resids = function(y, mu, wt) {
      2 * wt * (y^b / (a * b) - y * mu^a / a + mu^b / b)
    },
    initialize = expression({
      n <- rep(1, nobs)
      mustart <- y + 0.1
    })
  )
  do.call(quasi, list("log", variance))
}

test_that("leaf values and deviance equal those of glm() on the leaves", {
  families <- list(
    squared_error = gaussian(),
    poisson = quasipoisson(),
    gamma = Gamma("log"),
    tweedie_1.2 = tweedie_family(1.2),
    tweedie_1.8 = tweedie_family(1.8)
  )
  for (name in names(families)) {
    loss <- every_loss[[name]]
    expect_for_seeds(1:4, function(seed) {
      case <- loss_case(loss, seed, 150:200, c("continuous", "tied"))
      # A leaf of a few zeros alone would get a small rate, and not 0.
      fit <- fit_case(case, loss, max_leaves = 5, min_samples_leaf = 15)
      peer <- glm(
        case$y ~ factor(predict(fit, type = "leaf")),
        families[[name]],
        weights = case$weights,
        control = list(epsilon = 1e-13)
      )
      all.equal(
        list(unname(fitted(peer)), peer$deviance, peer$null.deviance),
        list(fitted(fit), deviance(fit), tree_nodes(fit)$loss[1]),
        tolerance = 1e-6
      )
    })
  }
})

test_that("the median's pinball loss is half the absolute error", {
  grow <- function(criterion) {
    tree_nodes(cart_regressor(
      Ozone ~ .,
      airquality,
      criterion = criterion,
      prune = "none"
    ))
  }
  expect_equal(
    grow("quantile"),
    transform(grow("absolute_error"), loss = loss / 2)
  )
})

test_that("a response outside a loss's range is refused by its row", {
  grow <- function(y, criterion, ...) {
    cart_regressor(1:4, y, criterion = criterion, ...)
  }
  expect_refusal(grow(c(1, 2, 0, 3), "gamma"), "0 in row 3")
  expect_refusal(grow(c(NA, -2, 0, 3), "gamma"), "negative in row 2")
  expect_refusal(grow(c(0, NA, 1, -3), "tweedie"), "negative in row 4")
  expect_refusal(grow(c(0, 0, NA, 0), "tweedie"), "0 in every row")
  expect_identical(nobs(grow(-1:2, "gamma", weights = c(0, 0, 1, 1))), 2L)
})

test_that("power and quantile are checked, and are for their own criteria", {
  grow <- function(...) cart_regressor(1:4, 1:4, ...)
  expect_refusal(grow(criterion = "tweedie", power = 2), "gamma")
  expect_refusal(grow(criterion = "quantile", quantile = 0), "above 0")
  for (bad in list(NA_real_, c(0.1, 0.9), "0.5", NULL, double())) {
    expect_error(
      grow(criterion = "quantile", quantile = bad),
      class = "cartreg_argument_error"
    )
  }
  expect_refusal(grow(criterion = "poisson", power = 1.2), "tweedie")
  expect_refusal(grow(quantile = 0.9), "quantile")
  expect_refusal(grow(criterion = "gamma", leaf = "linear"), "gamma")
})

test_that("a fold that holds every event does not decide the pruning", {
  x <- c(1:8, rep(1:4, 4))
  y <- c(rep(0, 4), 1, 1, 9, 9, rep(0, 16))
  folds <- rep(1:3, each = 8)
  for (loss in every_loss[c("poisson", "tweedie_1.8")]) {
    case <- list(x = x, y = y, weights = NULL)
    expect_warning(
      fit <- fit_case(case, loss, list(prune = "min", folds = folds)),
      class = "cartreg_folds_warning"
    )
    # The trees for the other folds are scored on zeros.
    other <- mean(y[1:16])
    errors <- reference_errors(y, rep(c(mean(y), other), c(8, 16)), loss)
    path <- pruning_path(fit)
    expect_equal(path$cv_error[1], sum(errors) / tree_nodes(fit)$loss[1])
    expect_gt(abs(diff(range(path$cv_error))), 0.01)
  }
})

test_that("every criterion is explained, stored and read back", {
  set.seed(1)
  d <- export_table(120)
  for (loss in every_loss) {
    settings <- list(max_depth = 3, min_weight_leaf = 6, prune = "min")
    fit <- do.call(cart_regressor, c(list(y ~ ., d), loss, settings))
    copy <- through_json(fit)
    expect_identical(predict(copy, d), predict(fit, d))
    expect_identical(printed_lines(copy), printed_lines(fit))
    expect_identical(glance(copy), glance(fit))

    fit <- do.call(cart_regressor, c(list(y ~ ., d, max_depth = 1), loss))
    candidates <- explain_split(through_json(fit), d)
    expect_equal(candidates$loss[candidates$chosen], deviance(fit))
    expect_equal(min(candidates$loss), deviance(fit))
    expect_equal(sum(explain_prediction(fit, d[1, ])$change), fitted(fit)[1])
  }
})
