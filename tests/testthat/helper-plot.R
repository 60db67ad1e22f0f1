# Evaluates `code` with a device open that writes no file.
on_device <- function(code, width = 7, height = 7) {
  grDevices::pdf(NULL, width, height)
  on.exit(grDevices::dev.off())
  code
}

pdf_lines <- function(code, width, height) {
  path <- tempfile(fileext = ".pdf")
  on.exit(unlink(path))
  grDevices::pdf(path, width, height, compress = FALSE, useKerning = FALSE)
  tryCatch(code, finally = grDevices::dev.off())
  readLines(path, warn = FALSE)
}

# The strings that `code` draws, read back from an uncompressed PDF.
drawn_text <- function(code, width = 7, height = 7) {
  lines <- pdf_lines(code, width, height)
  shown <- grep("[)] Tj$", lines, value = TRUE, useBytes = TRUE)
  gsub("\\\\(.)", "\\1", sub("^[^(]*[(](.*)[)] Tj$", "\\1", shown))
}

expect_among <- function(values, all) {
  testthat::expect_identical(setdiff(values, all), character())
}

expect_picture <- function(title, code) {
  if (!requireNamespace("vdiffr", quietly = TRUE)) {
    # testthat deletes the snapshots that a run has not mentioned.
    for (path in list.files("_snaps", "[.]svg$", recursive = TRUE)) {
      testthat::announce_snapshot_file(path)
    }
    testthat::skip("vdiffr is not installed")
  }
  vdiffr::expect_doppelganger(title, function() code)
}

ozone_tree <- function(..., prune = "none") {
  cart_regressor(Ozone ~ Wind + Temp, datasets::airquality, ..., prune = prune)
}

# Long names, 40 levels, dates, gaps and large numbers, with no random numbers.
awkward_houses <- function() {
  i <- seq_len(600L)
  houses <- data.frame(
    average_household_income_euros = 20000 + (i * 7919) %% 60000,
    distanceToNearestRailwayStation = (i * 37) %% 101 / 5,
    region = datasets::state.name[1L + (i * 7L) %% 40L],
    sold = as.Date("2020-01-01") + (i * 331L) %% 997L
  )
  houses$price <- 150000 +
    houses[[1L]] -
    4000 * houses[[2L]] +
    60000 * (nchar(houses$region) %% 2L) +
    50000 * (houses$sold > as.Date("2021-03-01")) +
    9000 * sin(i)
  houses[i %% 11L == 0L, 2L] <- NA
  houses
}

# The picture that plot() would draw, and its marks of one kind.
picture_of <- function(fit, type, ...) {
  fit_picture(fit, type, list(...), ggplot_room)
}

marks_of <- function(picture, kind) {
  Filter(function(mark) mark$kind == kind, picture$panels[[1L]]$marks)
}

# The fills that `code` uses, in order, read back from an uncompressed PDF.
drawn_fills <- function(code) {
  fills <- grep(" scn$", pdf_lines(code, 7, 7), value = TRUE, useBytes = TRUE)
  grDevices::rgb(utils::read.table(text = fills)[1:3])
}

iris_tree <- function(..., prune = "none") {
  cart_classifier(
    Species ~ Petal.Length + Petal.Width,
    datasets::iris,
    ...,
    prune = prune
  )
}

# Where a string starts in a small ggplot, in points from the bottom left.
gg_place <- function(plot, text) {
  lines <- pdf_lines(print(plot), 4, 3)
  line <- grep(paste0("(", text, ") Tj"), lines, fixed = TRUE, useBytes = TRUE)
  as.double(tail(strsplit(sub(" Tm .*", "", lines[line]), " ")[[1L]], 2L))
}

# The types of plot() for a tree that is not guided.
plain_views <- function(fit) setdiff(names(fit_views(fit)), "effects")
