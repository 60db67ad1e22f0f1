explanations <- function() {
  fit <- cart_regressor(mpg ~ wt + hp, mtcars, max_depth = 2)
  list(
    explain_split(fit, mtcars),
    explain_prediction(fit, mtcars),
    explain_metrics(mtcars$mpg, fitted(fit))
  )
}

printed <- function(x, ...) utils::capture.output(print(x, ...))

test_that("a changed explanation prints as a plain data frame", {
  for (whole in explanations()) {
    expect_s3_class(whole, "data.frame")
    expect_false(identical(printed(whole), printed(as.data.frame(whole))))
    added <- edited <- whole
    added$note <- "a"
    edited[[5]] <- edited[[5]] * 2
    changed <- list(
      head(whole, 3),
      whole[0, ],
      whole[rev(seq_len(nrow(whole))), ],
      whole[1:2],
      whole[c(1, NA), ],
      rbind(whole, whole),
      added,
      edited
    )
    for (x in changed) {
      expect_identical(printed(x), printed(as.data.frame(x)))
    }
    expect_identical(whole[, 5], whole[[5]])
  }
})

test_that("dplyr's verbs give tables that print plainly", {
  skip_if_not_installed("dplyr")
  whole <- explanations()[[1]]
  for (x in list(dplyr::arrange(whole, loss), dplyr::filter(whole, chosen))) {
    expect_identical(printed(x), printed(as.data.frame(x)))
  }
})

test_that("print() returns its argument, and checks `n`", {
  for (whole in explanations()) {
    expect_output(expect_identical(expect_invisible(print(whole)), whole))
    expect_error(print(whole, n = 0), "`n`", class = "cartreg_argument_error")
    expect_identical(
      printed(unserialize(serialize(whole, NULL))),
      printed(whole)
    )
  }
})

test_that("addends share their decimals", {
  expect_identical(format_addends(c(2, 26 / 3)), c("2.000", "8.667"))
  expect_identical(format_addends(c(0.25, 1, NA)), c("0.25", "1.00", "NA"))
  expect_identical(format_addends(c(123456.7, -0.1)), c("123,457", "0"))
  expect_identical(format_addends(c(1e-12, 2e200)), c("1e-12", "2e+200"))
})

test_that("a long name is shortened, and its condition is not", {
  data <- data.frame(c(1234.5, 2345.5, 3456, 15000, NA), c(1, 2, 8, 9, 1))
  names(data) <- c("average_monthly_household_spending_in_dollars", "y")
  fit <- cart_regressor(y ~ ., data, prune = "none")
  whole <- "average_\\w*[.]{3}\\w*dollars <= 2900.75 or missing "
  expect_match(printed(explain_split(fit, data)), whole, all = FALSE)
  expect_match(printed(explain_prediction(fit, data[1, ])), whole, all = FALSE)
})

test_that("a set of levels wraps, and is counted only if it is very long", {
  explained <- function(count) {
    data <- data.frame(x = c(state.name, NA), y = 0)
    data$y[c(seq_len(count), 51)] <- 1
    data <- data[rep(1:51, 3), ]
    fit <- cart_regressor(y ~ x, data, prune = "none")
    list(explain_prediction(fit, data[51, ]))
  }
  for (x in explained(10)) {
    lines <- printed(x)
    expect_lte(max(nchar(lines)), 80)
    for (state in state.name[1:10]) {
      expect_match(lines, state, fixed = TRUE, all = FALSE)
    }
  }
  for (x in explained(20)) {
    expect_match(printed(x), "[.]{3} [0-9]+ more[}]", all = FALSE)
    expect_match(printed(x), "[}] or missing", all = FALSE)
  }
  steps <- explained(20)[[1]]
  expect_match(steps$condition[2], toString(state.name[1:20]), fixed = TRUE)
})

test_that("knitr keeps the working where it prints data frames as tables", {
  skip_if_not_installed("knitr")
  # rmarkdown's `df_print` works by such a method.
  knit_print.data.frame <- function(x, ...) cat("a table\n") # nolint
  knit <- function(x) utils::capture.output(knitr::knit_print(x))
  fit <- cart_regressor(mpg ~ wt, mtcars, max_depth = 2)
  for (x in list(
    explain_metrics(fit),
    explain_split(fit, mtcars),
    explain_prediction(fit, mtcars[1, ])
  )) {
    expect_identical(knit(x), printed_lines(x))
    expect_identical(knit(x[1:2, ]), "a table")
  }
})
