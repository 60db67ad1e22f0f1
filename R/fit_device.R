#' Fit on a graphics card
#'
#' With `use_gpu = TRUE`, [cart_regressor()] and [cart_classifier()] have a
#' graphics card add up the rows of large nodes. The card and the processor add
#' the same whole numbers, so they grow the same tree, split for split. On a
#' small table its values may differ in their last digits. `gpu_devices()` lists
#' the devices.
#'
#' **The speed on a card is unmeasured.** The code was checked on PoCL and
#' Oclgrind, which run OpenCL on a processor, so time a fit both ways before you
#' rely on it. Each fit sends the device its data, which a small table cannot
#' repay. The first fit of a session also opens the device, and later fits reuse
#' it.
#'
#' @section What you need:
#' A driver for OpenCL 1.2 or later, which usually comes with the card's own and
#' is part of macOS. The device needs no double precision, so the graphics of
#' Apple's and Intel's laptop chips qualify. On Linux you also need the loader,
#' `libOpenCL.so.1`.
#'
#' * **Under WSL**, NVIDIA's driver offers no OpenCL, so run R on Windows
#'   itself. Intel's graphics need the Linux package `intel-opencl-icd`.
#' * **A container** sees a card only if it was started with one. For NVIDIA's,
#'   give Docker `--gpus all`, and put the line `libnvidia-opencl.so.1` in the
#'   container's `/etc/OpenCL/vendors/nvidia.icd`. For others, give it
#'   `--device /dev/dri`, and install the card's OpenCL driver inside.
#'
#' The first suitable device of type `"gpu"` is taken.
#' `options(cartreg.device = i)` takes row `i` of `gpu_devices()` instead,
#' whatever its type.
#'
#' During a fit the device holds one byte for each value of a predictor. These
#' are in one block, which some drivers limit to a quarter of the device's
#' memory. The work is sent in short pieces, so that a card that also drives a
#' screen is never held for long.
#'
#' @section What is covered:
#' The device serves the greedy search with constant leaves: for classes, for
#' squared error, and for the Poisson, gamma and Tweedie deviances. Every type
#' of predictor, missing values, weights, size limits, pruning,
#' cross-validation, `monotone` and `shrink` work as usual. Other criteria,
#' `leaf` models and searches are refused.
#'
#' The device sums a node's rows by bucket, which is a range of one predictor's
#' values. The processor chooses the cut from those sums, applies it, and
#' finishes the small branches. [summary()] names the device and the share of
#' the splitting that used its sums. That share is taken before any pruning, and
#' counts each split by its rows.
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
      "`use_gpu = TRUE` needs an OpenCL driver, and none was found. ",
      driver_advice(), " Or fit without `use_gpu`. See `?gpu_devices`."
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
      enumerate(devices$name), ". ", driver_advice(), " Or pick a row of ",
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

# How to make a card visible, given the kernel's release and the files by which
# Docker, Podman and Apptainer mark their containers.
driver_advice <- function(
  release = Sys.info()[["release"]],
  marks = c("/.dockerenv", "/run/.containerenv", "/.singularity.d")
) {
  if (any(grepl("microsoft", release, ignore.case = TRUE))) {
    paste(
      "R is running under WSL, where NVIDIA's driver offers no OpenCL, so run",
      "R on Windows itself to use such a card. For Intel's graphics, install",
      "`intel-opencl-icd` in WSL."
    )
  } else if (
    any(file.exists(marks)) || nzchar(Sys.getenv("KUBERNETES_SERVICE_HOST"))
  ) {
    paste(
      "R is running in a container, which sees a card only if it was started",
      "with one, as by Docker's `--gpus all` or `--device /dev/dri`. The",
      "container also needs `libOpenCL.so.1`, and a file in",
      "`/etc/OpenCL/vendors` that names the card's driver."
    )
  } else {
    "Install the OpenCL driver for your graphics card."
  }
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
