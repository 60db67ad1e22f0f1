# Installs cartreg from this checkout, with whatever packages it lacks. Sourced
# by the other scripts here, which run from the repository's root.

#' @param extra Character vector of packages needed beside the package's own.
#' @param into String: the library for cartreg itself, or `NULL` for the usual.
install_cartreg <- function(extra = character(), into = NULL) {
  if (file.access(.libPaths()[1], 2) != 0) {
    personal <- strsplit(Sys.getenv("R_LIBS_USER"), .Platform$path.sep)[[1]][1]
    dir.create(personal, recursive = TRUE, showWarnings = FALSE)
    .libPaths(c(personal, .libPaths()))
  }
  if (!nzchar(Sys.getenv("MAKEFLAGS"))) {
    Sys.setenv(MAKEFLAGS = "-j2")
  }

  fields <- read.dcf("DESCRIPTION", c("Imports", "LinkingTo"))
  needed <- c(trimws(sub("[(].*", "", unlist(strsplit(fields, ",")))), extra)
  absent <- function() setdiff(needed, .packages(all.available = TRUE))
  if (length(absent()) > 0) {
    # Without a mirror of the user's own, take the first that R lists.
    if ("@CRAN@" %in% getOption("repos")) {
      utils::chooseCRANmirror(ind = 1, local.only = TRUE)
    }
    # testthat needs fs, which needs libuv's headers unless it is told to build
    # its own copy with cmake.
    if (nzchar(Sys.which("cmake"))) {
      Sys.setenv(USE_BUNDLED_LIBUV = "1")
    }
    utils::install.packages(absent())
  }
  if (length(absent()) > 0) {
    stop("Could not install ", toString(absent()), ".")
  }

  .libPaths(c(into, .libPaths()))
  Sys.setenv(R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep))
  message("Installing cartreg. The first build takes a few minutes.")
  log <- tempfile()
  status <- tools::Rcmd(
    c("INSTALL", "-l", shQuote(.libPaths()[1]), "."),
    stdout = log,
    stderr = log
  )
  if (status != 0) {
    writeLines(readLines(log))
    stop("Could not install cartreg.")
  }
}
