step <- data.frame(x = 1:10, y = rep(c(1, 9), each = 5))

test_that("gpu_devices() has the same columns with or without a driver", {
  skip_without_opencl()
  expect_identical(
    vapply(gpu_devices(), typeof, ""),
    c(
      name = "character",
      type = "character",
      memory = "double",
      lacks = "character"
    )
  )
})

test_that("what a device does not cover is refused by name", {
  on_gpu <- function(...) cart_regressor(y ~ x, step, use_gpu = TRUE, ...)
  expect_refusal(on_gpu(criterion = "absolute_error"), "absolute_error")
  expect_refusal(on_gpu(criterion = "quantile"), "quantile")
  expect_refusal(on_gpu(leaf = "linear"), "linear")
  expect_refusal(on_gpu(search = "optimal", max_depth = 2), "optimal")
  expect_refusal(cart_regressor(y ~ x, step, use_gpu = "yes"), "use_gpu")
})

test_that("summary() names the device and its share of the splitting", {
  device <- local_device()
  # The device splits 6,000 rows, and the processor one half of them again.
  x <- 1:6000
  fit <- cart_regressor(
    x,
    10 * (x > 3000) + (x > 4500),
    use_gpu = TRUE,
    prune = "none"
  )
  line <- paste("Device:", device$name, "did 67% of the splitting")
  expect_true(line %in% printed_lines(summary(fit)))
  plain <- summary(cart_regressor(y ~ x, step, prune = "none"))
  expect_false(any(grepl("Device", printed_lines(plain))))
})

test_that("a tree without a split or a predictor fits on a device", {
  local_device()
  for (fit in list(
    cart_regressor(y ~ x, step, max_depth = 0, use_gpu = TRUE),
    cart_regressor(rep(1, 10), step$y, use_gpu = TRUE),
    cart_regressor(1, 5, use_gpu = TRUE),
    cart_regressor(y ~ 1, step, use_gpu = TRUE, prune = "none")
  )) {
    expect_identical(unique(unname(fitted(fit))), 5)
    expect_output(print(summary(fit)), "found no split")
  }
})

test_that("a fit from a device opens where there is none", {
  local_device()
  fit <- cart_regressor(y ~ x, step, use_gpu = TRUE, prune = "none")
  withr::local_envvar(OCL_ICD_VENDORS = withr::local_tempdir())
  use <- function(fit) predict(fit, data.frame(x = c(2, 8)))
  expect_identical(in_new_process(use, fit), c(1, 9))
  file <- withr::local_tempfile()
  write_tree(fit, file)
  expect_identical(use(read_tree(file)), c(1, 9))
})

test_that("the option must name a row of gpu_devices()", {
  local_device()
  for (bad in list(0, 1000, "gpu", NA)) {
    withr::local_options(cartreg.device = bad)
    expect_error(
      cart_regressor(y ~ x, step, use_gpu = TRUE),
      "cartreg.device",
      class = "cartreg_argument_error"
    )
  }
})

test_that("a forked child gets an error, and its parent carries on", {
  skip_on_os("windows")
  local_device()
  on_gpu <- function() {
    cart_regressor(y ~ x, step, use_gpu = TRUE, prune = "none")
  }
  before <- on_gpu()
  job <- parallel::mcparallel(tryCatch(on_gpu(), error = identity))
  error <- parallel::mccollect(job)[[1]]
  expect_s3_class(error, "cartreg_device_error")
  expect_match(conditionMessage(error), "forked process")
  expect_identical(on_gpu()$tree, before$tree)
})

test_that("each failure of a driver is a clear error that frees the device", {
  skip_on_cran()
  skip_on_os(c("windows", "mac", "solaris"))
  # Once it is loaded under this name, the system hands it to the package.
  fake <- withr::local_tempfile(fileext = ".so")
  cc <- system2(file.path(R.home("bin"), "R"), "CMD config CC", stdout = TRUE)
  files <- shQuote(c(test_path("fixtures", "opencl.c"), fake))
  flags <- "-shared -fPIC -Wl,-soname,libOpenCL.so.1"
  expect_identical(system(paste(cc, flags, files[1], "-o", files[2])), 0L)

  seen <- in_new_process(
    function(fake) {
      dyn.load(fake)
      faults <- c("no platform", "no card", "no doubles", "old", "no build")
      faults <- c(faults, "full", "lost", "wrong", "interrupted")
      sapply(faults, simplify = FALSE, function(fault) {
        Sys.setenv(FAKE_OPENCL = fault)
        list(
          condition = tryCatch(
            cart_regressor(1:4, c(1, 1, 9, 9), use_gpu = TRUE),
            condition = identity
          ),
          held = .C("count_held", 0L)[[1]],
          devices = gpu_devices()
        )
      })
    },
    fake
  )
  for (outcome in seen) {
    expect_identical(outcome$held, 0L)
  }
  expect_s3_class(seen$interrupted$condition, "interrupt")
  errors <- lapply(seen[names(seen) != "interrupted"], `[[`, "condition")
  for (error in errors) {
    expect_s3_class(error, "cartreg_device_error")
  }
  expect_text_snapshot(
    paste0(names(errors), ": ", vapply(errors, conditionMessage, ""))
  )
  expect_identical(nrow(seen$`no platform`$devices), 0L)
  expect_identical(
    seen$lost$devices,
    data.frame(
      name = "Paper Card",
      type = "gpu",
      memory = 2^30,
      lacks = NA_character_
    )
  )
})
