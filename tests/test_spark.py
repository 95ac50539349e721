"""Which sessions Spark must derive together. tests/end_to_end runs it on a cluster."""

from hypothesis import given
from hypothesis import strategies as st

from gate_ledger.derive.groups import group_names


@given(st.lists(st.lists(st.sampled_from("abcdefghij"), min_size=2, max_size=3).map(tuple)))
def test_a_group_is_all_that_a_chain_of_links_leads_to(links):
    for session_id, name in group_names(links).items():
        reached = {session_id}
        for _ in links:
            reached.update(*(link for link in links if reached.intersection(link)))
        assert name == min(reached)
    assert set(group_names(links)) == {session_id for link in links for session_id in link}
