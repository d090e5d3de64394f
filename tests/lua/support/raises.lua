-- raises(words, f, ...) asserts that f(...) raises an error that holds those words.
return function(words, f, ...)
  local ok, message = pcall(f, ...)
  if ok then error(("expected an error that says %q"):format(words), 2) end
  if not message:find(words, 1, true) then error(("%q lacks %q"):format(message, words), 2) end
end
