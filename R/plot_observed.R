observed_view <- function(fit, options) {
  observed_picture(view_rows(fit, options), response_title(fit), options)
}

observed_picture <- function(rows, name, options) {
  both <- c(rows$truth, rows$estimate)
  inks <- view_inks(options$palette)
  new_picture(
    "Predicted against observed",
    rows$note,
    list(
      mark(
        "slope",
        slope = 1,
        intercept = 0,
        colour = inks[["model"]],
        width = 2
      ),
      row_dots(rows$truth, rows$estimate, colour = inks[["data"]])
    ),
    number_axis(paste("Observed", name), both),
    number_axis(paste("Predicted", name), both)
  )
}
