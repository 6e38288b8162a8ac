def moved_later():
    return "elsewhere"
