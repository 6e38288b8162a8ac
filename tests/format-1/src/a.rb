def f(a)
  a.map { |x| "#{x}" }
end
