test_that("a long fit can be interrupted, and R goes on", {
  skip_on_os("windows")
  outcomes <- in_new_process(function(input) {
    # The process interrupts itself when the core first reports its progress.
    ours <- asNamespace("cartreg")
    usual <- ours$with_progress
    interrupted <- function(task, run, ...) {
      ours$core(run(function(...) tools::pskill(Sys.getpid(), tools::SIGINT)))
    }
    utils::assignInNamespace("with_progress", interrupted, "cartreg")
    set.seed(1)
    n <- 2e5
    x <- matrix(runif(n * 4), n)
    y <- rnorm(n)
    # Left alone, each of these takes minutes.
    jobs <- list(
      quote(cart_regressor(1:1e6, 1:1e6 %% 2, prune = "none")),
      quote(cart_regressor(x, y, prune = "min", folds = 5000)),
      quote(cart_regressor(
        1:n,
        1:n %% 2 + y / 99,
        criterion = "absolute_error",
        prune = "none"
      )),
      quote(cart_regressor(x, y, leaf = "linear", shrink = "cv", folds = 500)),
      quote(cart_regressor(
        x,
        y,
        leaf = "additive",
        search = "guided",
        max_leaves = 16,
        prune = "min"
      ))
    )
    stopped <- vapply(
      jobs,
      function(job) {
        tryCatch(class(eval(job))[1L], interrupt = function(e) "stopped")
      },
      ""
    )
    utils::assignInNamespace("with_progress", usual, "cartreg")
    list(stopped, fitted(cart_regressor(1:2, c(3, 4))))
  })
  expect_identical(outcomes, list(rep("stopped", 5), c(3, 4)))
})

test_that("progress shows only after a delay", {
  work <- function(progress) {
    progress(0.25)
    progress(0.5)
    "result"
  }
  expect_silent(with_progress("Fitting", work, show = TRUE, delay = 1e6))
  run <- evaluate_promise(with_progress(
    "Fitting",
    work,
    show = TRUE,
    delay = 0
  ))
  expect_identical(run$result, "result")
  expect_match(run$messages[1], "Fitting.*25%")
  expect_match(run$messages[2], "Fitting.*50%")
})

test_that("scripts and knitr see no progress", {
  skip_if_not_installed("withr")
  expect_null(in_new_process(function(input) {
    asNamespace("cartreg")$with_progress("Fitting", identity, delay = 0)
  }))
  # An expectation that runs under this option would itself load knitr.
  progress <- withr::with_options(
    list(knitr.in.progress = TRUE),
    with_progress("Fitting", identity, delay = 0)
  )
  expect_null(progress)
})

test_that("a long fit reports its progress to someone watching", {
  shown <- in_new_process(function(input) {
    watched <- asNamespace("cartreg")$with_progress
    formals(watched)[c("show", "delay")] <- list(TRUE, 0)
    utils::assignInNamespace("with_progress", watched, "cartreg")
    shown <- character()
    record <- function(m) shown <<- c(shown, conditionMessage(m))
    tryCatch(
      withCallingHandlers(
        cart_regressor(1:1e6, 1:1e6 %% 2, prune = "none"),
        message = record
      ),
      message = function(m) NULL
    )
    shown
  })
  expect_match(shown[1], "Fitting.* [0-9]+%")
})
