skip_if_not_installed("data.table")

owned_rows <- function() {
  data.table::data.table(
    x = as.double(1:12),
    f = factor(rep(c("a", "b", "c"), 4)),
    s = rep(c("u", "v"), 6),
    w = as.double(12:1),
    g = rep(1:3, 4),
    y = c(1, 2, 1, 3, 2, 9, 8, 9, 7, 20, 22, 21)
  )
}

# Overwrites the values, levels and names of a table, in place.
spoil <- function(table) {
  data.table::setDT(table)
  for (j in seq_along(table)) {
    column <- table[[j]]
    if (is.factor(column)) {
      data.table::set(
        data.table::setDT(list(levels(column))),
        1L,
        1L,
        "spoiled"
      )
    }
    data.table::set(table, seq_len(nrow(table)), j, column[NA_integer_])
  }
  data.table::setnames(table, paste0("spoiled", seq_along(table)))
}

test_that("no result moves when its input is changed in place", {
  fit_of <- function(d, ...) cart_regressor(y ~ x + f + s, d, ...)
  calls <- expression(
    cart_regressor(y ~ ., d, prune = "none"),
    cart_regressor(
      log(y) ~ log(x) + factor(g) + as.integer(f),
      d,
      prune = "none"
    ),
    cart_regressor(y ~ ., d, weights = w, folds = g, prune = "min"),
    cart_regressor(y ~ x, d, subset = g > 1, leaf = "linear", prune = "none"),
    cart_regressor(d$x, d$y, weights = d$w, prune = "none"),
    do.call(cart_regressor, list(y ~ x, d)),
    local({
      edges <- d$w
      cart_regressor(
        y ~ I(x %in% edges),
        data.frame(x = 11:14, y = 1:4),
        prune = "none"
      )
    }),
    update(cart_regressor(y ~ x, d, prune = "none"), weights = w),
    prune_tree(
      cart_regressor(y ~ x, d, leaf = "linear", prune = "none"),
      leaves = 1,
      data = d
    ),
    fit_line(d$x, d$y),
    explain_metrics(d$y, d$x, weights = d$w),
    explain_split(fit_of(d), d),
    explain_prediction(fit_of(d), d[1, ]),
    augment(fit_of(d), d),
    if (requireNamespace("partykit", quietly = TRUE)) {
      unclass(partykit::as.party(fit_of(d), data = d))[c("data", "fitted")]
    }
  )
  for (call in calls) {
    d <- owned_rows()
    result <- eval(call)
    before <- unserialize(serialize(result, NULL))
    spoil(d)
    expect_equal(
      result,
      before,
      label = deparse1(call),
      ignore_formula_env = TRUE
    )
  }
})

test_that("sorting a data.table leaves a fit's residuals alone", {
  d <- data.table::data.table(x = 1:4, y = c(1, 1, 9, 9))
  fit <- cart_regressor(y ~ x, d, prune = "none")
  data.table::setorderv(d, "x", -1L)
  expect_identical(rmse(fit), 0)
})

test_that("no fit moves when what it returned is changed in place", {
  calls <- expression(
    tree_nodes(fit),
    tree_rules(fit),
    pruning_path(fit),
    variable_importance(fit),
    tidy(fit),
    augment(fit),
    list(fitted(fit), residuals(fit)),
    list(predict(fit), predict(fit, type = "leaf"))
  )
  for (call in calls) {
    fit <- cart_regressor(y ~ x + f, owned_rows(), prune = "none")
    before <- unserialize(serialize(fit, NULL))
    spoil(eval(call))
    expect_identical(fit, before, label = deparse1(call))
  }
})
