# Guided trees with terms that are written by hand, and others that are fitted.

page_rows <- function(n = 400) {
  withr::local_seed(26)
  rows <- data.frame(
    x = round(stats::runif(n, 0, 10), 2),
    z = round(stats::runif(n, 100, 900)),
    kind = sample(c("a", "b", "c d"), n, TRUE),
    grade = ordered(
      sample(c("lo", "mid", "hi"), n, TRUE),
      c("lo", "mid", "hi")
    ),
    years = round(stats::runif(n, 0.5, 2), 1)
  )
  score <- 0.3 * rows$x + (rows$kind == "b") + 0.5 * as.integer(rows$grade)
  score <- score + (rows$x > 5) * (rows$z - 500) / 150
  rows$z[1:40] <- NA
  score[1:40] <- score[1:40] + 1.5
  rows$amount <- 10 * score + stats::rnorm(n, 0, 2)
  rows$claims <- stats::rpois(n, rows$years * exp(score / 2))
  noisy <- score + stats::rlogis(n, 0, 0.4)
  rows$state <- ifelse(noisy > 4, "bad", "good")
  rows$band <- cut(noisy, c(-Inf, 2, 4, Inf), c("one", "two", "three"))
  rows
}

# Rows that no training row was like.
odd_page_rows <- function() {
  rows <- page_rows()[41:100, ]
  rows$x[1:6] <- c(-Inf, Inf, NA, -50, 1e300, 5)
  rows$z[5:10] <- c(NA, NA, Inf, -1, 500, 100)
  rows$kind[9:12] <- c(NA, "new", NA, "new")
  rows$grade[12:14] <- NA
  rows
}

page_calls <- list(
  identity = quote(cart_regressor(amount ~ x + z + kind + grade, rows)),
  log = quote(cart_regressor(
    claims ~ x + z + kind + grade,
    rows,
    criterion = "poisson",
    exposure = years
  )),
  logit = quote(cart_classifier(state ~ x + z + kind + grade, rows)),
  softmax = quote(cart_classifier(band ~ x + z + kind + grade, rows))
)

page_fit <- function(link, ..., rows = page_rows()) {
  call <- rlang::call_modify(page_calls[[link]], search = "guided", ...)
  eval(call)
}

# Splits at x <= 5. Each term adds to the first score, but for the step of
# `kind`, which adds to the last.
hand_page <- function(link) {
  rows <- page_rows()
  fit <- eval(rlang::call_modify(page_calls[[link]], max_depth = 0))
  fit <- set_split(fit, rows, 1, "x <= 5", grow = FALSE)
  last <- if (link == "softmax") 3L else 1L
  fit$settings[c("search", "max_terms")] <- list("guided", 60)
  fit$tree$linear <- list(
    intercept = c(1, -0.5, 0.25),
    lower = rep(-3, 3L),
    upper = rep(3, 3L),
    variables = list(c(1L, 2L, 3L, 4L), 1L, 2L),
    slopes = list(c(0.5, 0.7, -1, 0.2), 0.1, -0.002),
    fills = list(c(4, 0, 0, 2), 0, 500),
    gains = list(c(0.4, 0.1, 0.2, 0.05), 0.1, 0.1),
    set_sizes = list(c(0L, 0L, 2L, 0L), 0L, 0L),
    levels = list(2:3, integer(), integer()),
    link = link,
    kinds = list(c(0L, 2L, 0L, 0L), 1L, 0L),
    from = list(c(2, -Inf, -Inf, 1), -Inf, 100),
    to = list(c(8, Inf, Inf, 3), 1, 900),
    scores = list(c(1L, 1L, last, 1L), 1L, 1L)
  )
  if (link == "softmax") {
    fit$tree$linear$intercepts <- list(c(1, 0, 0), c(-0.5, 0, 0), c(0.25, 1, 0))
  }
  fit$predictors$levels[[3L]] <- c("a", "b", "c d")
  fit$predictors$levels[[4L]] <- c("lo", "mid", "hi")
  fit$training <- NULL
  fit
}

quiet_predict <- function(...) {
  suppressWarnings(predict(...), classes = "cartreg_warning")
}
