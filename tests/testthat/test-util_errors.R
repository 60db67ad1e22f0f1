test_that("running out of memory is an error, and R goes on", {
  skip_on_cran()
  skip_if_not(Sys.info()[["sysname"]] == "Linux")
  skip_if(any(grepl("asan", readLines("/proc/self/maps"))), "sanitizer")
  outcome <- in_new_process(
    function(input) {
      # The columns share one vector in R, but each needs its own index.
      y <- as.numeric(seq_len(1e6))
      x <- list2DF(stats::setNames(rep(list(y), 5000), paste0("x", 1:5000)))
      list(
        tryCatch(
          cart_regressor(x, rev(y), prune = "none"),
          cartreg_error = conditionMessage
        ),
        fitted(cart_regressor(1:2, c(3, 4)))
      )
    },
    before = "ulimit -v 2000000; OPENBLAS_NUM_THREADS=1"
  )
  expect_text_snapshot(outcome[[1]])
  expect_identical(outcome[[2]], c(3, 4))
})

test_that("an error of the core while fitting is not called damage", {
  old <- options(cartreg.buckets = "many")
  on.exit(options(old))
  expect_error(cart_regressor(1:2, 1:2), class = "cartreg_core_error")
  refused <- function(...) core(core_check_tree(list(), 0L), ...)
  expect_error(refused(), class = "cartreg_damaged_error")
  expect_error(refused(stored = FALSE), class = "cartreg_core_error")
})

test_that("users' text is never a template, and messages are not wrapped", {
  name <- paste("{stop('no')}", strrep("wide ", 30))
  old <- options(width = 20, cli.width = 20)
  on.exit(options(old))
  error <- expect_error(cart_regressor(mpg ~ ., mtcars, weights = name))
  expect_match(conditionMessage(error), name, fixed = TRUE)
})
