#' Fit on a graphics card
#'
#' With `use_gpu = TRUE`, [cart_regressor()] and [cart_classifier()] search for
#' splits on a graphics card. The tree is, split for split, the one that the
#' processor grows; its values may differ in their last digits. `gpu_devices()`
#' lists the devices.
#'
#' **The kernels were verified on PoCL, which runs OpenCL on a processor. Their
#' speed on a card is unmeasured**, so time a fit both ways before you rely on
#' it. Each fit opens the device and sends it the data, which a small table
#' cannot repay.
#'
#' @section What you need:
#' A driver for OpenCL 1.2 or later, which usually comes with the card's own,
#' and a device with double precision. Apple's own chips have none. On Linux you
#' also need the loader, `libOpenCL.so.1`.
#'
#' The first suitable device of type `"gpu"` is taken.
#' `options(cartreg.device = i)` takes row `i` of `gpu_devices()` instead,
#' whatever its type.
#'
#' The device holds 9 bytes for each value of a predictor, and about 40 more for
#' each row, or 60 with weights. Cross-validation grows `threads` trees at once,
#' and each needs most of those 40 or 60 again. Eight of the 9 bytes are in one
#' block, which some drivers limit to a quarter of the device's memory.
#'
#' @section What is covered:
#' Squared error and the Poisson, gamma and Tweedie deviances, with constant
#' leaves and the greedy search, and every classifier. Every type of predictor,
#' missing values, weights, size limits, pruning, cross-validation, `monotone`
#' and `shrink` work as usual. Other criteria, `leaf` models and searches are
#' refused.
#'
#' The device sums each node's rows by bucket, picks out the rows near the best
#' cuts, and applies the splits. The processor chooses among those cuts, and
#' finishes branches of fewer than 4,096 rows. [summary()] names the device and
#' its share of the splitting before any pruning, with each split counted by its
#' rows.
#'
#' `use_gpu` is never ignored. A missing driver or card, too little memory, a
#' device that fails, and use in a forked process are errors of class
#' `cartreg_device_error`. A fit holds nothing of the device, and opens
#' anywhere.
#'
#' @return A data frame with a row for each OpenCL device, or none without a
#'   driver: `name`, `type` (`"gpu"`, `"cpu"`, `"accelerator"` or `"other"`),
#'   `memory` in bytes, and `lacks`, which is `NA` or what makes it unsuitable.
#' @examplesIf interactive()
#' devices <- gpu_devices()
#' devices
#' if (any(devices$type == "gpu" & is.na(devices$lacks))) {
#'   summary(cart_regressor(mpg ~ ., mtcars, use_gpu = TRUE))
#' }
#' @export
gpu_devices <- function() {
  devices <- list2DF(core(with_device_errors(core_devices())))
  devices$lacks[!nzchar(devices$lacks)] <- NA
  devices
}

# A list of the `row` of `gpu_devices()` that a fit is to use, and its `name`.
choose_device <- function() {
  devices <- gpu_devices()
  if (nrow(devices) == 0L) {
    abort(
      "device",
      "`use_gpu = TRUE` needs an OpenCL driver, and none was found. Install ",
      "the one for your graphics card, or fit without `use_gpu`. See ",
      "`?gpu_devices`."
    )
  }
  asked <- getOption("cartreg.device")
  rows <- if (is.null(asked)) {
    which(devices$type == "gpu")
  } else {
    check_number(asked, "cartreg.device", 1, nrow(devices), whole = TRUE)
  }
  if (length(rows) == 0L) {
    abort(
      "device",
      "`use_gpu = TRUE` needs a graphics card, but OpenCL has only ",
      enumerate(devices$name), ". Install your card's driver, pick a row of ",
      "`gpu_devices()` with `options(cartreg.device = )`, or fit without ",
      "`use_gpu`."
    )
  }
  suitable <- rows[is.na(devices$lacks[rows])]
  if (length(suitable) == 0L) {
    abort(
      "device",
      "`use_gpu = TRUE` cannot use ", enumerate(devices$name[rows[1L]]),
      ", which lacks ", devices$lacks[rows[1L]], ". Use another device, or ",
      "fit without `use_gpu`."
    )
  }
  list(row = suitable[1L], name = devices$name[suitable[1L]])
}

with_device_errors <- function(call) {
  withCallingHandlers(call, `cartreg::gpu::Failure` = function(e) {
    abort("device", conditionMessage(e))
  })
}

# The line of a summary that says what the device did.
device_line <- function(device) {
  if (is.null(device)) {
    return(NULL)
  }
  name <- one_line(device$name)
  if (is.na(device$share)) {
    return(paste("Device:", name, "found no split to make"))
  }
  percent <- round(100 * device$share)
  if (device$share > 0 && device$share < 1) {
    percent <- min(max(percent, 1), 99)
  }
  sprintf("Device: %s did %d%% of the splitting", name, percent)
}
