"""Two fictional judgments in parts, for tests to vary."""

from extractors.preparation import preparer
from schemas.records import Record
from schemas.rules import TextSettings

LOAN = "被告向原告借款五万元并出具借条，约定一年后归还，到期后经多次催要仍未还。"
CIVIL = {
    "head": "示例省云溪县人民法院\n民 事 判 决 书\n（2021）示0102民初7号\n原告：张某，男。\n委托诉讼代理人：赵某，律师。\n被告：李某，女。",
    "procedure": "原告张某与被告李某民间借贷纠纷一案，本院立案后公开开庭进行了审理。本案现已审理终结。",
    "claim": "原告张某向本院提出诉讼请求：判令被告归还借款50,000元。",
    "account": "事实和理由：被告于2019年3月向原告借钱周转，至今没有归还。",
    "defence": "被告李某辩称，这笔钱已经超过诉讼时效。",
    "findings": "经审理查明：2019年3月5日，被告收到款项并出具借条，原告此后多次催要。",
    "reasoning": "本院认为，欠债应当偿还。依照《中华人民共和国民法典》第六百七十五条之规定，判决如下：",
    "verdict": "被告李某于十日内归还原告张某借款50000元。",
    "closing": "审　判　员　某某\n二〇二一年十月二十一日\n书记员　某某",
}
CRIMINAL = {
    "head": "示例省云溪县人民法院\n刑事判决书\n（2020）示0102刑初9号\n公诉机关示例省云溪县人民检察院。\n被告人王某，男。曾因犯抢劫罪被判处有期徒刑三年。\n辩护人孙某，律师。",
    "procedure": "示例省云溪县人民检察院以起诉书指控被告人王某犯诈骗罪，向本院提起公诉。现已审理终结。",
    "account": "公诉机关指控：2020年1月，被告人王某伙同刘某（另案处理）趁夜盗窃被害人周某的电动车。公诉机关认为，被告人以非法占有为目的，秘密窃取他人财物，其行为触犯了《中华人民共和国刑法》第二百六十四条，构成盗窃罪。",
    "defence": "被告人王某辩称其系自首。",
    "findings": "经审理查明，被告人王某将车推走后变卖，次日被抓获。",
    "reasoning": "本院认为，被告人王某的行为已构成盗窃罪。依照《中华人民共和国刑法》第二百六十四条、第一百三十三条之一、第二百六十四条之规定，判决如下：",
    "verdict": "被告人王某犯盗窃罪，判处有期徒刑一年。",
    "closing": "审判员某某\n二○二○年六月一日",
}


def text_of(parts, **changes):
    return "\n".join(part for part in (parts | changes).values() if part)


def understood(parts=CIVIL, metadata=None, **changes):
    return preparer(TextSettings()).understand(Record("test", text=text_of(parts, **changes), **(metadata or {})))


def prepared(judgment):
    return preparer(TextSettings()).prepare(judgment)
