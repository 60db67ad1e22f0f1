skip_if_not_installed("partykit")

test_that("a party predicts as every kind of fit does, and prints", {
  for (gaps in c(0, 0.15)) {
    set.seed(1)
    fits <- export_fits(export_table(100, gaps = gaps))
    fits$read <- through_json(fits$weighted)
    new <- export_table(300, fresh = TRUE)
    for (fit in fits) {
      party <- partykit::as.party(fit)
      expect_equal(unname(predict_unseen(party, new)), predict_unseen(fit, new))
      expect_equal(
        unname(predict_unseen(party, new, type = "node")),
        predict_unseen(fit, new, type = "leaf")
      )
      expect_output(print(party), "root")
    }
  }
})

test_that("the class follows the leaves, and each one plots", {
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  convert <- function(...) {
    partykit::as.party(cart_regressor(
      Ozone ~ .,
      airquality,
      max_depth = 2,
      ...
    ))
  }
  expect_s3_class(convert(), "constparty")
  expect_s3_class(convert(shrink = 3), "simpleparty")
  for (party in list(
    convert(),
    convert(shrink = 3),
    convert(leaf = "linear")
  )) {
    expect_silent(plot(party))
  }
  expect_length(predict(convert()), 116)
})

test_that("a party pruned by partykit predicts from the nodes that remain", {
  for (leaf in c("constant", "linear")) {
    fit <- cart_regressor(Ozone ~ ., airquality, max_depth = 2, leaf = leaf)
    root <- cart_regressor(Ozone ~ ., airquality, max_depth = 0, leaf = leaf)
    pruned <- partykit::nodeprune(partykit::as.party(fit), 1)
    expect_equal(unname(predict(pruned, airquality)), predict(root, airquality))
  }
})

test_that("a tree too deep for partykit is refused", {
  chain <- function(n) {
    cart_regressor(seq_len(n), seq_len(n) %% 2, prune = "none")
  }
  expect_equal(
    unname(predict(partykit::as.party(chain(51)), 1:4)),
    c(1, 0, 1, 0)
  )
  expect_error(partykit::as.party(chain(52)), class = "cartreg_limit_error")
})

test_that("varimp() is the rise in error from permuting a predictor", {
  set.seed(1)
  d <- data.frame(a = runif(200), g = sample(letters[1:3], 200, TRUE))
  d$y <- replace(10 * (d$a > 0.5) + (d$g == "b"), 1, NA)
  fit <- cart_regressor(y ~ ., d, prune = "none")
  # Permuting adds twice the variance of what the predictor contributes.
  rise <- 2 * c(a = var(10 * (d$a > 0.5)), g = var(d$g == "b"))
  for (one in list(fit, through_json(fit))) {
    found <- partykit::varimp(partykit::as.party(one, data = d), nperm = 30)
    expect_equal(found / rise, c(a = 1, g = 1), tolerance = 0.1)
  }

  bare <- partykit::as.party(fit)
  expect_error(partykit::varimp(bare), class = "cartreg_no_training_error")
  expect_error(predict(bare, perm = "a"), "data = ")
  shrunk <- partykit::as.party(update(fit, shrink = 1), data = d)
  expect_error(partykit::varimp(shrunk), "variable_importance")
  expect_error(partykit::as.party(fit, data = d[1:50, ]), "not what the tree")
})

test_that("a party that holds its data predicts as one that does not", {
  for (leaf in c("constant", "linear")) {
    fit <- cart_regressor(
      Ozone ~ .,
      airquality,
      weights = Day,
      leaf = leaf,
      prune = "none"
    )
    party <- partykit::as.party(fit, data = airquality)
    expect_identical(nrow(party$data), 116L)
    expect_equal(unname(predict(party, airquality)), predict(fit, airquality))
  }
})

test_that("a party of a fit with an exposure holds rates", {
  rows <- data.frame(
    g = c("a", "a", "b", "b"),
    n = c(1, 3, 8, 4),
    e = c(2, 6, 1, 3)
  )
  fit <- cart_regressor(
    n ~ g,
    rows,
    criterion = "poisson",
    exposure = e,
    max_depth = 1
  )
  for (data in list(NULL, rows)) {
    party <- partykit::as.party(fit, data = data)
    expect_equal(unname(predict(party, rows)), c(0.5, 0.5, 3, 3))
  }
  rows$n[1:2] <- 0
  fit <- update(fit, data = rows)
  rates <- predict(partykit::as.party(fit), rows)
  expect_equal(unname(rates), c(0.01, 0.01, 3, 3))
})
