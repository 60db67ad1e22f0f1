odd <- odd_page_rows()
explain <- function(fit, rows) suppressWarnings(explain_prediction(fit, rows))

test_that("a term counts for its predictor, and a node for its split's", {
  row <- data.frame(x = 6, z = 700, kind = "b", grade = "lo")
  fit <- hand_page("identity")
  expect_equal(
    predict(fit, row, type = "contributions"),
    cbind(x = 1 + 0.25, z = -0.4, kind = -1, grade = -0.2, `(baseline)` = 1)
  )
  expect_identical(c(predict(fit, row, type = "reasons", n = 2)), c("x", NA))
  expect_equal(explain(fit, row)$change, c(1, 1, -1, -0.2, 0.25, -0.4))
})

test_that("contributions sum to the prediction on the scale of the link", {
  total <- function(fit) {
    rowSums(quiet_predict(fit, odd, type = "contributions"))
  }
  for (make in list(hand_page, page_fit)) {
    fit <- make("identity")
    expect_equal(total(fit), quiet_predict(fit, odd))
    fit <- make("log")
    expect_equal(total(fit), log(quiet_predict(fit, odd)))
    fit <- set_decision(make("logit"), priors = c(bad = 0.1, good = 0.9))
    expect_equal(total(fit), qlogis(quiet_predict(fit, odd, "prob")[, "bad"]))
    fit <- make("softmax")
    logs <- log(quiet_predict(fit, odd, "prob"))
    expect_equal(total(fit), apply(logs, 1L, max) - rowMeans(logs))
  }
})

test_that("an explanation ends at the prediction", {
  last <- function(fit) {
    steps <- explain(fit, odd)
    expect_output(print(steps), "reaches leaf")
    steps$prediction[!duplicated(steps$row, fromLast = TRUE)]
  }
  for (fit in lapply(c("identity", "log"), hand_page)) {
    expect_equal(last(fit), quiet_predict(fit, odd))
  }
  fit <- hand_page("logit")
  expect_equal(last(fit), quiet_predict(fit, odd, "prob")[, "bad"])
  fit <- hand_page("softmax")
  expect_equal(last(fit), apply(quiet_predict(fit, odd, "prob"), 1L, max))
  expect_identical(nrow(explain(fit, odd[0L, ])), 0L)
})
