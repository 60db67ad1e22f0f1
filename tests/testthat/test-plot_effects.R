test_that("each predictor's shared terms make a curve", {
  picture <- picture_of(hand_page("identity"), "effects")
  panels <- picture$panels
  names(panels) <- vapply(panels, `[[`, "", "label")
  expect_named(panels, c("x", "kind", "z", "grade"))
  line <- panels$x$marks[[2L]]
  expect_equal(line$y, 0.5 * (pmin(pmax(line$x, 2), 8) - 4))
  expect_equal(panels$kind$marks[[2L]]$y, c(0, -1, -1))
  expect_equal(panels$z$marks[[3L]]$y, 0.7)
  expect_identical(utils::tail(panels$z$x$labels, 1L), "NA")

  rates <- picture_of(hand_page("log"), "effects")
  expect_equal(as.double(rates$y$labels), exp(rates$y$at))
  expect_identical(rates$y$title, "Multiplier")
})

test_that("every view of a guided tree is drawn", {
  rows <- page_rows()
  for (link in names(page_calls)) {
    fit <- page_fit(link)
    expect_among(c("x", "kind"), drawn_text(plot(fit, "effects")))
    drawn <- drawn_text(plot(fit, highlight = rows[50L, ]))
    expect_match(drawn, "^[0-9]+ shared terms$", all = FALSE)
    for (type in setdiff(names(fit_views(fit)), c("fit", "tree", "effects"))) {
      expect_gt(length(picture_of(fit, type)$panels[[1L]]$marks), 0L)
    }
  }
  for (formula in c(band ~ x, band ~ x + z)) {
    fit <- cart_classifier(formula, rows, search = "guided")
    expect_among(levels(rows$band), drawn_text(plot(fit, "fit", rows)))
  }
})

test_that("other trees have no shared effects", {
  expect_refusal(plot(ozone_tree(), "effects"), "guided")
})

test_that("multipliers below 1 have a tick", {
  expect_lt(min(multiplier_ticks(log(c(0.52, 2.3)))$at), 0)
})
