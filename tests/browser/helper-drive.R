# Has drive.mjs do some steps in Chromium. A step is a list of the name of one
# of its actions, and that action's arguments.

visit <- function(url, steps, width = 1280, height = 800) {
  if (file.exists(url)) {
    url <- paste0("file://", normalizePath(url))
  }
  steps <- unname(lapply(steps, as.list))
  list(url = url, steps = steps, width = width, height = height)
}

# A list by visit of its `results`, `errors` and `requests`.
drive <- function(visits, driver = "drive.mjs") {
  files <- c(tempfile(), tempfile())
  on.exit(unlink(files))
  jsonlite::write_json(unname(visits), files[1], auto_unbox = TRUE, digits = NA)
  chromium <- Sys.getenv("CHROMIUM", Sys.which("chromium"))
  setting <- paste0("CHROMIUM=", shQuote(chromium))
  if (system2("node", c(driver, files), env = setting) != 0) {
    stop("The browser failed. It needs `npm ci`, and chromium on the PATH.")
  }
  stats::setNames(jsonlite::read_json(files[2]), names(visits))
}

page_file <- function(...) {
  path <- tempfile(fileext = ".html")
  write_html(path = path, ...)
  path
}
