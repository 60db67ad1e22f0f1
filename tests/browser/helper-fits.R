# nolint start: object_usage_linter. It does not see the helpers.

# A fit of every kind, each with its training rows, held-out rows and awkward
# rows. The tables are those of the package's other tests.

for (name in c("export", "classes", "page")) {
  source(sprintf("../testthat/helper-%s.R", name), local = TRUE)
}

quietly <- function(code) suppressMessages(suppressWarnings(code))

fit_cases <- function(fits, data, held, odd = held) {
  lapply(fits, function(fit) {
    path <- quietly(page_file(fit, newdata = held, data = data))
    list(fit = fit, data = data, held = held, odd = odd, path = path)
  })
}

number_cases <- function() {
  data <- export_table(200)
  fit <- function(...) cart_regressor(y ~ ., data, ...)
  fits <- list(
    full = fit(prune = "none"),
    root = fit(max_depth = 0),
    weighted = fit(weights = rep_len(c(0, 0.5, 1, 3), 200), max_depth = 5),
    shrunken = fit(shrink = 5, max_leaves = 20),
    linear = fit(leaf = "linear", max_depth = 3, shrink = 2),
    additive = fit(leaf = "additive", max_depth = 2),
    median = fit(criterion = "absolute_error", max_depth = 4),
    gamma = fit(criterion = "gamma", max_depth = 4),
    monotone = fit(monotone = c(wait = -1, select = 1), max_depth = 5),
    edited = set_split(fit(max_depth = 3), data, 1, "wait < 8"),
    refitted = refit_tree(
      cart_regressor(y ~ ., data[1:60, ], max_depth = 4),
      data
    ),
    guided = fit(search = "guided")
  )
  fit_cases(fits, data, export_table(40, fresh = TRUE))
}

class_cases <- function() {
  data <- export_classes(200)
  fit <- function(...) cart_classifier(y ~ ., data, max_depth = 4, ...)
  fits <- list(
    classes = fit(costs = c(`it's` = 4)),
    balanced = fit(class_weights = "balanced", criterion = "entropy")
  )
  fit_cases(fits, data, export_classes(40, fresh = TRUE))
}

link_cases <- function() {
  rows <- page_rows(1200)
  data <- rows[1:1000, ]
  plain <- function(link, ...) {
    call <- rlang::call_modify(page_calls[[link]], max_depth = 3, ...)
    eval(call, list(rows = data))
  }
  costs <- c(bad = 3, good = 1)
  priors <- c(bad = 0.1, good = 0.9)
  fits <- list(
    rates = plain("log"),
    event = plain("logit"),
    decided = plain("logit", costs = costs, priors = priors)
  )

  links <- stats::setNames(nm = names(page_calls))
  fits <- c(fits, guided = lapply(links, page_fit, rows = data))
  fits$guided.decided <-
    set_decision(fits$guided.logit, costs = costs, priors = priors)
  fit_cases(fits, data, rows[-(1:1000), ], odd_page_rows())
}

cases <- withr::with_seed(
  28,
  quietly(c(number_cases(), class_cases(), link_cases()))
)

# Visits each case's page, and calls `check(case, results)`.
for_cases <- function(what, cases, steps, check) {
  reports <- drive(lapply(cases, function(case) {
    visit(case$path, steps(case), 760, 440)
  }))
  for (name in names(cases)) {
    testthat::test_that(paste0(what, ": ", name), {
      expect_quiet(reports[[name]])
      check(cases[[name]], reports[[name]]$results)
    })
  }
}

# The page wrote nothing to the console, and asked for nothing but itself.
expect_quiet <- function(report) {
  testthat::expect_identical(report$errors, list())
  testthat::expect_length(report$requests, 1)
}

numbers <- function(x) as.double(unlist(x))

# nolint end
