guided_table <- function() {
  table <- export_table(400)
  gaps <- rowSums(is.na(table[c("select", "flag", "rank")]))
  table$y <- table$y + 4 * gaps + 6 * (table$flag %in% TRUE) * rank(table$day) / 400
  table
}

test_that("code adds up a guided model's terms, under each link", {
  set.seed(1)
  table <- guided_table()
  rows <- export_table(100, fresh = TRUE)
  fits <- list(identity = cart_regressor(y ~ ., table, search = "guided"))
  table$y <- round(table$y)
  table$years <- rows$years <- c(0.5, 2)
  fits$log <- cart_regressor(
    y ~ . - years + offset(log(years)),
    table,
    criterion = "poisson",
    search = "guided"
  )
  expect_gt(length(page_terms(fits$identity)$node), 5)
  expect_code_predicts(fits, rows)
  expect_code_predicts(fits["log"], rows, "rate")
  expect_code_predicts(fits, rows, "leaf")
})

test_that("code gives a guided classifier's probabilities and decisions", {
  set.seed(2)
  table <- guided_table()
  rows <- export_table(100, fresh = TRUE)
  table$y <- factor(letters[cut(rank(table$y), 3)], c("a", "never", "b", "c"))
  three <- cart_classifier(y ~ ., table, search = "guided")
  table$y <- ifelse(table$y == "a", "bad", "good")
  two <- cart_classifier(y ~ ., table, search = "guided")
  fits <- list(
    three = three,
    two = two,
    costs = set_decision(two, costs = c(bad = 9, good = 1)),
    first = set_decision(two, threshold = 0.2),
    second = set_decision(two, event = "good", threshold = 0.2),
    priors = set_decision(two, priors = c(bad = 0.05, good = 0.95))
  )
  expect_code_predicts(fits, rows)
  expect_code_predicts(fits, rows, "prob")
})
