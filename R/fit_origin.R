argument_origin <- function(expr, env) {
  while (is.name(expr) && startsWith(as.character(expr), "..")) {
    place <- match(as.character(expr), paste0("..", seq_len(999L)))
    owner <- env
    while (!is.na(place) && !exists("...", owner, inherits = FALSE)) {
      owner <- parent.env(owner)
    }
    number <- Position(function(frame) identical(frame, owner), sys.frames())
    if (is.na(place) || is.na(number)) {
      break
    }
    env <- do.call(parent.frame, list(), envir = owner)
    call <- match.call(sys.function(number), sys.call(number), FALSE, env)
    expr <- call$...[[place]]
  }
  list(expr = expr, env = env)
}

column_argument <- function(name, origin, value, frame) {
  row_argument(rlang::new_quosure(origin$expr, origin$env), name, frame)
}
