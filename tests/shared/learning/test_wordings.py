from afterword.shared.learning.wordings import fingerprints_of


def test_fingerprints_are_those_that_stores_already_hold():
    """The words of a purged memory are gone, so its fingerprints cannot be computed in a new way."""
    statement = (
        "Never deploy the running services on Fridays, e.g. after noon.\n"
        "Keep copies of the staging databases!"
    )
    assert fingerprints_of(statement) == {(4, 2254814168378860890), (6, 11831072295792615796)}
