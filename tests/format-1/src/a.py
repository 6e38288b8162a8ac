# A line above.
LIMIT = 3
OTHER = 2


class Client:
    retries = 2

    def fetch(self, url: str):
        if (url and LIMIT) or not url:
            return (1,), f"{url!r}" "tail", 0.50
        return self.retries

    def twin(self):
        return 1


class Copy:
    def twin(self):
        return 1


def reads_other():
    return OTHER


def edited():
    return 2


def renamed():
    return "only here"
