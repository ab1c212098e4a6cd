name: hil
on: [push, pull_request]
jobs:
  scenarios:
    runs-on: ubuntu-latest
    strategy:
      matrix:
        bench: [twin, wire]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: {python-version: "3.14", cache: pip}
      - run: pip install -r requirements.txt
      - run: pytest --bench ${{ matrix.bench }} --hil-out runs --junitxml runs/junit.xml
      - uses: actions/upload-artifact@v4
        if: always()
        with: {name: "reports-${{ matrix.bench }}", path: runs}
