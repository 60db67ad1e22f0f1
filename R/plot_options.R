# The arguments that views share. A view takes them as `options`: a list in
# which those that were not given are NULL, and `room()` gives the width and
# height of the figure in units of the size of text.

# The arguments that every view takes, and those for views with axes.
common_options <- c("main", "sub", "cex", "palette")
axis_options <- c("xlab", "ylab", "xlim", "ylim")

# `view` is a function of `x` and the options that returns a picture. `room` is
# a function of `cex`, such as `figure_room()`.
view_picture <- function(view, x, given, room) {
  options <- check_options(given)
  cex <- options$cex %||% 1
  options$room <- function() room(cex)
  picture <- view(x, options)
  picture$cex <- cex
  picture$title <- given_lines(options$main) %||% picture$title
  picture$own_title <- !is.null(options$main)
  picture$notes <- given_lines(options$sub) %||% picture$notes
  if (!is.null(picture$y)) {
    restyle <- function(axis, title, limits) {
      if (!is.null(title)) {
        axis$title <- paste(given_lines(title), collapse = " ")
      }
      with_limits(axis, limits)
    }
    picture$y <- restyle(picture$y, options$ylab, options$ylim)
    for (i in seq_along(picture$panels)) {
      x <- picture$panels[[i]]$x
      picture$panels[[i]]$x <- restyle(x, options$xlab, options$xlim)
    }
  }
  picture
}

given_lines <- function(text) {
  if (!is.null(text)) strsplit(paste0(text, "\n"), "\n", fixed = TRUE)[[1L]]
}

# The arguments of the calling method, other than what it draws.
given_options <- function(without = NULL) {
  names <- names(formals(sys.function(sys.parent())))[-1L]
  mget(setdiff(names, c("...", "type", without)), parent.frame())
}

# The same for `autoplot()`, whose `...` are matched as in `plot()`.
passed_options <- function(.method, ...) {
  body(.method) <- quote({
    check_dots(...)
    given_options()
  })
  .method(NULL, ...)
}

check_options <- function(given) {
  checks <- list(
    main = check_title,
    sub = check_title,
    xlab = check_title,
    ylab = check_title,
    xlim = check_limits,
    ylim = check_limits,
    cex = check_cex,
    digits = check_digits,
    palette = check_palette,
    show = check_show
  )
  for (name in intersect(present_keys(given), names(checks))) {
    given[[name]] <- checks[[name]](given[[name]], name)
  }
  given
}

check_title <- function(x, name) {
  require_option(is.character(x) && length(x) == 1L, x, name, "a string")
}

check_limits <- function(x, name) {
  ends <- if (inherits(x, "POSIXlt") || is.numeric(unclass(x))) as.double(x)
  valid <- length(ends) == 2L && all(is.finite(ends)) && ends[1L] < ends[2L]
  require_option(valid, x, name, "two finite numbers, the lower one first")
  ends
}

check_digits <- function(x, name) check_number(x, name, 1, 15, whole = TRUE)

check_cex <- function(x, name) {
  valid <- is.numeric(x) && length(x) == 1L && isTRUE(x >= 0.1 && x <= 10)
  require_option(valid, x, name, "a number from 0.1 to 10")
}

check_show <- function(x, name) {
  valid <- is.character(x) && all(x %in% c("id", "n", "percent"))
  require_option(valid, x, name, "any of \"id\", \"n\" and \"percent\"")
}

check_palette <- function(x, name) {
  valid <- is.character(x) &&
    length(x) > 0L &&
    tryCatch(
      is.matrix(grDevices::col2rgb(palette_colours(x, 2L))),
      error = function(e) FALSE
    )
  wanted <- "colours, or a name from `hcl.pals()` or `palette.pals()`"
  require_option(valid, x, name, wanted)
}

require_option <- function(valid, x, name, wanted) {
  if (!valid || anyNA(x)) {
    abort(
      "argument",
      sprintf("`%s` must be %s, not %s.", name, wanted, describe(x))
    )
  }
  x
}
