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

test_that("the advice on a missing card suits WSL and containers", {
  withr::local_envvar(KUBERNETES_SERVICE_HOST = NA)
  mark <- withr::local_tempfile(lines = "")
  wsl <- "5.15.153.1-microsoft-standard-WSL2"
  expect_match(driver_advice("6.1.0-18-amd64", tempfile()), "^Install")
  expect_match(driver_advice("6.1.0-18-amd64", mark), "--gpus all")
  expect_match(driver_advice(wsl, tempfile()), "Windows itself")
  expect_match(driver_advice(wsl, mark), "Windows itself")
})

test_that("a forked child gets an error, and its parent carries on", {
  skip_on_os("windows")
  local_device()
  on_gpu <- function() {
    cart_regressor(y ~ x, step, use_gpu = TRUE, prune = "none")
  }
  before <- on_gpu()
  job <- parallel::mcparallel({
    core_close_device()
    tryCatch(on_gpu(), error = identity)
  })
  error <- parallel::mccollect(job)[[1]]
  expect_s3_class(error, "cartreg_device_error")
  expect_match(conditionMessage(error), "forked process")
  expect_identical(on_gpu()$tree, before$tree)
})

test_that("a failed device is a clear error and is closed; others stay open", {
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
      faults <- c("no platform", "no card", "old", "no build")
      faults <- c(faults, "full", "lost", "wrong", "interrupted", "again")
      seen <- sapply(faults, simplify = FALSE, function(fault) {
        Sys.setenv(FAKE_OPENCL = sub("again", "interrupted", fault))
        list(
          condition = tryCatch(
            cart_regressor(1:4, c(1, 1, 9, 9), use_gpu = TRUE),
            condition = identity
          ),
          held = .C("count_held", 0L)[[1]],
          buffers = .C("count_buffers", 0L)[[1]],
          contexts = .C("count_contexts", 0L)[[1]],
          devices = gpu_devices()
        )
      })
      unloadNamespace("cartreg")
      c(seen, unloaded = .C("count_held", 0L))
    },
    fake
  )
  failed <- seen[1:7]
  for (outcome in failed) {
    expect_identical(outcome$held, 0L)
  }
  for (outcome in seen[c("interrupted", "again")]) {
    expect_s3_class(outcome$condition, "interrupt")
    expect_identical(outcome$buffers, 0L)
    expect_identical(outcome$contexts, seen$wrong$contexts + 1L)
  }
  expect_identical(seen$unloaded, 0L)
  errors <- lapply(failed, `[[`, "condition")
  for (error in errors) {
    expect_s3_class(error, "cartreg_device_error")
  }
  messages <- vapply(errors, conditionMessage, "")
  messages <- sub(driver_advice(), "[advice]", messages, fixed = TRUE)
  expect_text_snapshot(paste0(names(errors), ": ", messages))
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
