test_that("code adds up a guided model's terms, under each link", {
  fits <- sapply(c("identity", "log"), hand_page, simplify = FALSE)
  expect_code_predicts(fits, odd_page_rows())
  expect_code_predicts(fits, odd_page_rows(), "leaf")
  expect_code_predicts(fits["log"], odd_page_rows()[1:4], "rate")
})

test_that("code gives a guided classifier's probabilities and decisions", {
  two <- hand_page("logit")
  three <- hand_page("softmax")
  fits <- list(
    two = two,
    three = three,
    costs = set_decision(two, costs = c(bad = 3, good = 1)),
    first = set_decision(two, event = "bad", threshold = 0.2),
    second = set_decision(two, event = "good", threshold = 0.2),
    priors = set_decision(two, priors = c(bad = 0.8, good = 0.2)),
    several = set_decision(
      three,
      costs = c(one = 1, two = 4, three = 2),
      priors = c(one = 0.2, two = 0.3, three = 0.5)
    )
  )
  expect_code_predicts(fits, odd_page_rows())
  expect_code_predicts(fits, odd_page_rows(), "prob")
})

test_that("code predicts as a fitted guided model does, under each link", {
  skip_on_cran()
  fits <- sapply(names(page_calls), page_fit, simplify = FALSE)
  expect_gt(length(fits$identity$tree$n), 1)
  expect_code_predicts(fits, odd_page_rows())
  expect_code_predicts(fits[c("logit", "softmax")], odd_page_rows(), "prob")
})
