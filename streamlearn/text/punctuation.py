"""What `--tokens words` peels off the edges of a word, one token each.

That is each character that Unicode gives the property Terminal_Punctuation or Sentence_Terminal;
each Quotation_Mark but the single ones, which are also apostrophes; each punctuation mark that it
names a comma, stop, colon, question or exclamation mark, ellipsis or parenthesis; and the middle
dot, which is Greek's semicolon in NFC.

The result is kept here, and a test holds it to that rule. If it were worked out as the program
runs, an update of Python would change how a state cuts its lines.
"""

_CODE_POINTS = """
21-22 28-29 2C 2E 3A-3B 3F A1 AB B7 BB BF 37E 387 55C-55E 589 5C3 60C 61B 61D-61F 6D4 700-70A 70C
7F8-7F9 830-835 837-83E 85E 964-965 E5A-E5B F08 F0D-F12 104A-104B 1361-1368 166E 16EB-16ED 1735-1736
17D4-17D6 17DA 1801-1805 1808-1809 1944-1945 1AA8-1AAB 1B4E-1B4F 1B5A-1B5B 1B5D-1B5F 1B7D-1B7F
1C3B-1C3F 1C7E-1C7F 201C-201F 2024 2026 203C-203D 2047-2049 204F 207D-207E 208D-208E 2768-276B
27EE-27EF 2985-2986 2CF9-2CFB 2CFE 2E18 2E28-2E29 2E2E 2E32 2E34-2E35 2E3C 2E41-2E42 2E49 2E4C
2E4E-2E4F 2E53-2E54 2E59-2E5C 2E60-2E61 3001-3002 300C-300F 301D-301F A4FE-A4FF A60D-A60F A6F3-A6F7
A876-A877 A8CE-A8CF A92F A9C7-A9C9 AA5D-AA5F AADF AAF0-AAF1 ABEB FD3E-FD3F FE10-FE16 FE19 FE35-FE36
FE41-FE44 FE50-FE52 FE54-FE57 FE59-FE5A FF01-FF02 FF08-FF09 FF0C FF0E FF1A-FF1B FF1F FF5F-FF64 1039F
103D0 10857 1091F 10A56-10A57 10AF0-10AF5 10B3A-10B3F 10B99-10B9C 10F55-10F59 10F86-10F89
11047-1104D 110BE-110C1 11141-11143 111C5-111C6 111CD 111DE-111DF 11238-1123C 112A9 113D4-113D5
1144B-1144D 1145A-1145B 115C2-115C5 115C9-115D7 11641-11642 1173C-1173E 11944 11946 11A42-11A43
11A9B-11A9C 11AA1-11AA2 11C41-11C43 11C71 11EF7-11EF8 11F43-11F44 12470-12474 16A6E-16A6F 16AF5
16B37-16B39 16B44 16D6E-16D6F 16E97-16E98 1BC9F 1DA87-1DA8B 1E95E-1E95F
"""
PUNCTUATION = "".join(
    chr(point)
    for ends in (run.split("-") for run in _CODE_POINTS.split())
    for point in range(int(ends[0], 16), int(ends[-1], 16) + 1)
)

# With `--token-rules 1`.
FIRST_PUNCTUATION = (
    '.,;:!?"()'
    "¡¿…‼⁇⁈⁉‽·"  # Latin and Greek
    "“”„‟«»〝〞〟＂「」『』｢｣"  # double quotes, and the corner brackets that serve as them
    "。．｡，、､；：！？（）﹐﹑﹒﹔﹕﹖﹗﹙﹚"  # Chinese, Japanese and Korean
    "،؛؟۔﴾﴿"  # Arabic
    "।॥։՝።፣፤፥፧။၊។"  # Indic, Armenian, Ethiopic, Burmese and Khmer
)
