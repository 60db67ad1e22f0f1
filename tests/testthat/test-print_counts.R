# What is shown of a fit with counts is what the expanded table would show.

cars <- transform(mtcars, cases = carb - 1, gears = factor(gear))
expanded <- cars[rep(seq_len(32), cars$cases), ]
pair_of <- function(fitter, formula) {
  list(
    counted = fitter(formula, cars, counts = "cases", max_depth = 2),
    plain = fitter(formula, expanded, max_depth = 2)
  )
}
pairs <- list(
  pair_of(cart_regressor, mpg ~ wt + hp),
  pair_of(cart_classifier, gears ~ wt + hp)
)

test_that("rules, summaries and explanations count cases", {
  for (fits in pairs) {
    expect_equal(tree_rules(fits$counted), tree_rules(fits$plain))
    body <- function(x) {
      lines <- printed_lines(x)
      lines[-seq_len(match("", lines))]
    }
    expect_identical(body(fits$counted), body(fits$plain))
    expect_identical(body(summary(fits$counted)), body(summary(fits$plain)))
    expect_identical(
      printed_lines(explain_split(fits$counted, cars)),
      printed_lines(explain_split(fits$plain, expanded))
    )
  }
  sums <- function(fit, data) sum(explain_metrics(fit, data)$squared_error)
  expect_equal(sums(pairs[[1]]$counted, cars), sums(pairs[[1]]$plain, expanded))
})

test_that("pictures count cases", {
  for (fits in pairs) {
    for (type in setdiff(plain_views(fits$plain), "fit")) {
      expect_identical(
        drawn_text(plot(fits$counted, type)),
        drawn_text(plot(fits$plain, type)),
        info = type
      )
    }
    expect_equal(
      marks_of(picture_of(fits$counted, "fit", data = cars), "dots"),
      marks_of(picture_of(fits$plain, "fit", data = expanded), "dots")
    )
  }
  many <- transform(cars, cases = 1e6 * cases)
  note <- picture_of(pairs[[1]]$counted, "fit", data = many)$notes
  expect_match(note, "58,000,000 rows, up to 2,900 to a dot")
  bars <- lapply(pairs[[1]], \(fit) {
    marks_of(picture_of(fit, "residuals"), "boxes")
  })
  expect_equal(bars$counted, bars$plain)
})

test_that("a party and a file keep the counts", {
  skip_if_not_installed("partykit")
  for (fits in pairs) {
    party <- partykit::as.party(fits$counted, data = cars)
    expect_equal(sum(party$fitted[["(weights)"]]), nrow(expanded))
    expect_equal(unname(predict(party, cars)), predict(fits$plain, cars))
    copy <- through_json(fits$counted)
    expect_identical(stored_parts(copy), stored_parts(fits$counted))
    expect_equal(leaf_report(copy, cars), leaf_report(fits$plain, expanded))
  }
})
